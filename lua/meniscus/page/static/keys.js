/** Names keys alike on every keyboard layout, and makes the controls that show them. */
import { make } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string[]} keys as `nameKey` gives them; the first is shown
 * @property {string} title
 * @property {(key: string) => unknown} run
 * @property {string} [shown] what to show for the keys instead
 * @property {boolean} [repeats] whether holding the key runs it again; never for one that answers
 */

/** The digits, then the letters that no command uses. */
export const CLASS_KEYS = [..."1234567890adghijklopqsty"];

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] };
export const ARROWS = Object.keys(DIRECTIONS);
export const SHIFTED_ARROWS = ARROWS.map((arrow) => `shift+${arrow}`);

/** @param {string} key an arrow, with or without shift */
export const direction = (key) => DIRECTIONS[key.replace("shift+", "")];

/**
 * The row of digits counts by position, since French and Czech keyboards have other signs there. A letter counts by
 * what is printed on it, or by position if that is not Latin.
 * @param {KeyboardEvent} event
 * @returns {string} such as "7", "z", "shift+z", "ctrl+z", "?" or "left"
 */
export function nameKey({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  let name = key === " " ? "space" : key.toLowerCase().replace("arrow", "");
  if (/^Digit/.test(code) && !shiftKey) name = code.slice(-1);
  else if (/^Key/.test(code) && /^(?![a-z])[\p{L}\p{M}]$/u.test(name)) name = code.slice(-1).toLowerCase();
  // Shift is part of how a sign or a digit is typed, so it only counts with the other keys.
  const shifted = shiftKey && /^[a-z]/.test(name);
  return `${ctrlKey || metaKey ? "ctrl+" : ""}${altKey ? "alt+" : ""}${shifted ? "shift+" : ""}${name}`;
}

/** @type {Record<string, string>} */
const SIGNS = { left: "←", right: "→", escape: "Esc", pageup: "PgUp", pagedown: "PgDn", "-": "−" };

/** @param {string} key */
export const spell = (key) => SIGNS[key] ?? key.replace(/\b[a-z]/g, (first) => first.toUpperCase());

/** @param {string} key */
export const keycap = (key) => make("kbd", {}, spell(key));

/**
 * A button that does what a command's key does.
 * @param {Command} command
 * @param {import("./dom.js").Child} [text] by default the command's title
 * @param {string} [look] its class
 */
export function control({ keys: [key], title, run }, text = title, look = "quiet") {
  const attributes = { type: "button", class: look, title: `${title} (${spell(key)})`, click: () => run(key) };
  return make("button", attributes, text, keycap(key));
}
