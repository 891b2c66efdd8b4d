/** Each class's key and colour. Both stay with it when it is renamed, and when others are merged away. */
import { make } from "./dom.js";
import { CLASS_KEYS } from "./keys.js";
import { state } from "./project.js";

export const CANT_TELL = "can't tell", BAD_IMAGE = "bad image";

/** The palette in tokens.css has this many colours. */
const COLOURS = 10;

/** @type {Map<string, number>} Each class's place among the keys and colours, in the server's order. */
let places = new Map();

/** Gives a place to each class that lacks one. The browser remembers them, so that tabs and sittings agree. */
export function placeClasses() {
  const names = state.classes.map(({ name }) => name), key = `places ${state.project}`;
  if (JSON.stringify(names) === JSON.stringify([...places.keys()])) return;
  /** @type {[string, number][]} */
  const before = JSON.parse(localStorage.getItem(key) ?? "[]");
  const kept = new Map(before.filter(([name]) => names.includes(name))), taken = new Set(kept.values());
  places = new Map(names.map((name, index) => {
    // A new name where an old one has gone is a renaming.
    let place = kept.get(name) ?? before[index]?.[1] ?? 0;
    if (!kept.has(name) && taken.has(place)) for (place = 0; taken.has(place);) place++;
    taken.add(place);
    return [name, place];
  }));
  localStorage.setItem(key, JSON.stringify([...places]));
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
