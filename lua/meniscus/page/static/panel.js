/** The classes beside the image, each with its key, description and examples. */
import { classTag, keyOfClass, orderedClasses, paint, weakness } from "./classes.js";
import { editClass } from "./dialogs.js";
import { assign, fill, make, part, redraw } from "./dom.js";
import { counted, whole } from "./format.js";
import { keycap } from "./keys.js";
import { view } from "./navigation.js";
import { thumbnail } from "./thumbnails.js";

/** @typedef {import("./protocol.js").Class} Class */

const FLASH_MS = 160;

/** In pixels, for a class with its examples under its name. The rows share the room, so that every key is in sight. */
const LEAST_ROW_HEIGHT = 72;
let room = 0;

/**
 * A row lasts as long as its class, so that it keeps the focus and its examples do not flicker.
 * @param {string} name
 */
function createRow(name) {
  const heading = make("span", "heading"), examples = make("span", "examples");
  const element = make("li", {},
    make("button", { type: "button", class: "class", click: () => view.answerer()?.(name) }, heading, examples),
    make("button", { type: "button", class: "edit", "aria-label": `Rename or merge ${name}`, title: "Rename or merge",
      click: () => editClass(name) }, "⋯"));
  /** @type {Map<string, HTMLElement>} */
  let images = new Map();

  /** @param {Class} facts */
  function update({ labels, description, examples: items }) {
    const key = keyOfClass(name), weak = weakness(name);
    paint(element, name);
    redraw(heading, [key, labels, description, weak], () => [
      key ? keycap(key) : make("span"),
      classTag(name),
      weak && make("span", { class: "badge", title: `It ${weak}.` }, "weak"),
      make("span", { class: "count", title: counted(labels, "label") }, whole(labels)),
      description && make("span", { class: "description", title: description }, description),
    ]);
    redraw(examples, items.map(({ id }) => id), () => {
      images = new Map(items.map((item) => [item.id, images.get(item.id) ?? thumbnail(item, 128)]));
      return [...images.values()];
    });
  }
  return { element, update };
}

/** @type {Map<string, ReturnType<createRow>>} */
let rows = new Map();

export function drawPanel() {
  const classes = orderedClasses(), names = classes.map(({ name }) => name);
  part("panel").hidden = !view.answerer();
  const crowded = names.length * LEAST_ROW_HEIGHT > room;
  assign(part("panel"), { "data-classes": ["none", "one"][names.length] ?? (crowded ? "many" : "some") });
  part("panel").style.setProperty("--row-height", `${Math.floor(room / Math.max(1, names.length))}px`);
  redraw(part("classes"), names, () => {
    rows = new Map(names.map((name) => [name, rows.get(name) ?? createRow(name)]));
    return [...rows.values()].map((row) => row.element);
  });
  for (const each of classes) rows.get(each.name)?.update(each);
}

// The outer box, since the inner one changes with a scroll bar that drawing may itself take away.
new ResizeObserver(([{ contentRect }]) => {
  room = contentRect.height || room;
  if (view) drawPanel();
}).observe(part("class-room"), { box: "border-box" });

/**
 * Shows which class a key stood for.
 * @param {string} name
 */
export function flashClass(name) {
  // Without a graphics card, a fade would be painted frame after frame just when the next image is wanted.
  const { classList } = rows.get(name)?.element ?? {};
  classList?.add("chosen");
  setTimeout(() => classList?.remove("chosen"), FLASH_MS);
}

/**
 * @param {HTMLElement[]} above the controls in the panel's heading
 * @param {HTMLElement[]} below those under the classes
 */
export function furnishPanel(above, below) {
  fill(part("class-tools"), ...above);
  fill(part("other-answers"), ...below);
}
