/** Which view is open. */
import { assign, fill, make, part } from "./dom.js";
import { spell } from "./keys.js";
import { changed } from "./project.js";

/**
 * @typedef {object} View
 * @property {string} name in the address
 * @property {string} title
 * @property {string} key
 * @property {HTMLElement} element
 * @property {() => import("./keys.js").Command[]} commands those that apply now, which go before the page's own
 * @property {() => void} update called whenever the project may have changed
 * @property {() => void} [enter]
 * @property {() => ((label: string) => boolean) | undefined} answerer what a class's key does now, which says whether
 *   there was anything to label; without one, the classes are not shown
 */

/** @type {View[]} */
let views = [];

/** @type {View} */
export let view;

/** @param {string} name of a view; any other opens the first */
export function go(name) {
  const chosen = views.find((candidate) => candidate.name === name) ?? views[0];
  history.replaceState(null, "", `#${chosen.name}`);
  if (chosen === view) return;
  view = chosen;
  views.forEach((each, index) => assign(part("tabs").children[index], { "aria-current": each === view && "page" }));
  fill(part("view"), view.element);
  assign(part("view"), { "aria-label": view.title });
  part("view").focus();
  view.enter?.();
  changed();
}

/**
 * Opens the view that the address names.
 * @param {View[]} all
 * @returns {import("./keys.js").Command[]} that open each
 */
export function startNavigation(all) {
  views = all;
  fill(part("tabs"), ...views.map(({ name, title, key }) => make("a", { href: `#${name}`, title: spell(key) }, title)));
  window.addEventListener("hashchange", () => go(location.hash.slice(1)));
  go(location.hash.slice(1));
  return views.map(({ name, title, key }) => ({ keys: [key], title, run: () => go(name) }));
}
