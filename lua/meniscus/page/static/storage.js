/** The browser's storage. What it does not take, being full or turned off, is held for as long as the page is open. */

/** @type {Map<string, string>} */
const held = new Map();

/**
 * @template Result
 * @param {() => Result} use
 * @returns {Result | false} false if the browser refuses
 */
function attempt(use) {
  try {
    return use();
  } catch {
    return false;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function store(key, value) {
  const text = JSON.stringify(value);
  if (attempt(() => localStorage.setItem(key, text)) === false) held.set(key, text);
  else held.delete(key);
}

/** @param {string} key */
export function remove(key) {
  if (!held.delete(key)) attempt(() => localStorage.removeItem(key));
}

/**
 * @param {string} prefix
 * @returns {any[]} the values whose keys begin with it
 */
export const stored = (prefix) => [...new Map([...attempt(() => Object.entries(localStorage)) || [], ...held])]
  .filter(([key]) => key.startsWith(prefix)).map(([, text]) => JSON.parse(text));

/**
 * @param {string} prefix
 * @returns {boolean} whether any of those would be lost with the page
 */
export const isFleeting = (prefix) => [...held.keys()].some((key) => key.startsWith(prefix));
