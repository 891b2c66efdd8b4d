/** Makes elements. A string always becomes a text node, so a name full of markup stays a name. */

/** @typedef {Node | string | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @param {Element} element
 * @param {string | Attributes} attributes a string is the class; a function listens to the event of its name
 */
export function assign(element, attributes) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === undefined || value === false) element.removeAttribute(name);
    else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
  }
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  assign(element, attributes);
  fill(element, ...children);
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/**
 * Fills an element only if its facts have changed, so that polling disturbs neither focus nor a screen reader.
 * @param {Element} element
 * @param {unknown} facts
 * @param {() => Child[]} draw
 */
export function redraw(element, facts, draw) {
  const text = JSON.stringify([facts]);
  if (drawnFrom.get(element) === text) return;
  drawnFrom.set(element, text);
  fill(element, ...draw());
}

/** About how long a frame takes to reach the screen once the page has drawn it. */
const PRESENTING_MS = 30;

/** @param {() => void} work waits until what has just been drawn is on the screen, so as not to hold it up */
export function afterPaint(work) {
  requestAnimationFrame(() => setTimeout(work, PRESENTING_MS));
}

/**
 * Hands a file to the browser's downloads.
 * @param {Blob} file
 * @param {string} name
 */
export function saveFile(file, name) {
  make("a", { href: URL.createObjectURL(file), download: name }).click();
}

/**
 * @param {string} id of an element in index.html
 * @returns {HTMLElement}
 */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Child} text
 * @param {() => unknown} click
 * @param {string} [look] its class
 */
export const button = (text, click, look) => make("button", { type: "button", class: look, click }, text);

/**
 * @typedef {object} Notice What stands in for something that is absent.
 * @property {string} title
 * @property {string} [text]
 * @property {boolean} [busy] whether it is on its way
 */

/**
 * @param {HTMLElement} element
 * @param {Notice} [notice] none hides the element
 */
export function showNotice(element, notice) {
  element.hidden = !notice;
  redraw(element, notice, () => notice ? [
    make("div", notice.busy ? "emblem busy" : "emblem"),
    make("h2", {}, notice.title),
    notice.text && make("p", {}, notice.text),
  ] : []);
}

/**
 * Shows a message for some seconds.
 * @param {string} message
 */
export function warn(message) {
  const toast = make("p", {}, message);
  fill(part("toasts"), toast);
  setTimeout(() => toast.remove(), 6000);
}
