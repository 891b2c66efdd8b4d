/** Each class's key and colour. Both stay with it when it is renamed, and when others are merged away. */
import { make } from "./dom.js";
import { CLASS_KEYS } from "./keys.js";
import { state } from "./project.js";
import { store, stored } from "./storage.js";

export const CANT_TELL = "can't tell", BAD_IMAGE = "bad image";

/** The palette in tokens.css has this many colours. */
const COLOURS = 10;

/** @type {Map<string, number>} Each class's place among the keys and colours, in the server's order. */
let places = new Map();

/** @param {string} name */
export const isClass = (name) => state.classes.some((each) => each.name === name);

/** @param {string} name of a class that may have been renamed or merged since */
export const presentName = (name) =>
  isClass(name) ? name : state.renamed.filter(({ from }) => from === name).at(-1)?.to ?? name;

/** Gives a place to each class that lacks one. The browser remembers them, so that tabs and sittings agree. */
export function placeClasses() {
  const names = state.classes.map(({ name }) => name), key = `places ${state.project}`;
  if (JSON.stringify(names) === JSON.stringify([...places.keys()])) return;
  /** @type {[string, number][]} */
  const before = stored(key)[0] ?? [];
  const placeOf = (/** @type {string} */ name) =>
    (before.find(([old]) => old === name) ?? before.find(([old]) => presentName(old) === name))?.[1];
  const taken = new Set(names.map(placeOf));
  let free = 0;
  places = new Map(names.map((name) => {
    while (taken.has(free)) free++;
    return [name, placeOf(name) ?? free++];
  }));
  store(key, [...places]);
}

/** @returns {import("./protocol.js").Class[]} in the order of their keys */
export const orderedClasses = () =>
  [...state.classes].sort((a, b) => (places.get(a.name) ?? 0) - (places.get(b.name) ?? 0));

/**
 * @param {string} name
 * @returns {string | undefined} none once the keys have run out
 */
export const keyOfClass = (name) => CLASS_KEYS[places.get(name) ?? -1];

/** @param {string} key */
export const classOfKey = (key) => [...places.keys()].find((name) => keyOfClass(name) === key);

/**
 * Sets the element's `--colour`, which is grey for anything but a class.
 * @template {HTMLElement | SVGElement} Painted
 * @param {Painted} element
 * @param {string} [name]
 */
export function paint(element, name = "") {
  const place = places.get(name);
  const colour = place === undefined ? "var(--no-class)"
    : place < COLOURS ? `var(--class-${place})` : `hsl(${place * 137.5} 50% 52%)`;
  element.style.setProperty("--colour", colour);
  return element;
}

/**
 * @param {string} name
 * @returns {string | undefined} why the class is weak, if it is
 */
export const weakness = (name) => state.outlook?.why[state.outlook.weak.indexOf(name)];

/** @param {string} name */
export const classTag = (name) => paint(make("span", { class: "tag", title: name }, make("bdi", {}, name)), name);
