/** A sheet of images that get one label together, but for the exceptions. It never scrolls, so all of it is seen. */
import { give } from "./answers.js";
import { classTag } from "./classes.js";
import { assign, fill, make, showNotice } from "./dom.js";
import { clamp } from "./format.js";
import { ARROWS, control, direction } from "./keys.js";
import { lateAnswers } from "./outbox.js";
import { changed } from "./project.js";
import { thumbnail } from "./thumbnails.js";

/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {import("./keys.js").Command} Command */

/**
 * @typedef {object} Tile
 * @property {Item} item
 * @property {HTMLElement} element
 * @property {string} [label] its own, if it is an exception that has been given one
 */

const TILE_SIDE = 124, FEWEST = 12, MOST = 48;

/** An image counts as seen this long after it appears, so that a second press of Enter confirms nothing. */
const GLANCE_MS = 400;

/** @param {string} title what the sheet shows, for a screen reader */
export function createSheet(title) {
  const grid = make("div", { class: "tiles", role: "listbox", "aria-multiselectable": true, "aria-label": title });
  const notice = make("div", "notice"), closeUp = make("div", { class: "close-up", hidden: true, click: enlarge });
  const element = make("div", "stage", grid, closeUp, notice);
  /** @type {Tile[]} */
  let tiles = [];
  /** @type {Set<string>} Images that were left out stay off later sheets. */
  const leftOut = new Set();
  let cursor = 0, columns = 1;

  /** Chooses the columns that give the largest tiles. */
  function arrange() {
    const { clientWidth: width, clientHeight: height } = grid, count = Math.max(tiles.length, FEWEST);
    const sides = Array.from({ length: count }, (_, index) =>
      Math.min(width / (index + 1), height / Math.ceil(count / (index + 1))));
    columns = sides.indexOf(Math.max(...sides)) + 1;
    grid.style.gridTemplate = `repeat(${Math.ceil(count / columns)}, 1fr) / repeat(${columns}, 1fr)`;
  }
  new ResizeObserver(arrange).observe(grid);

  /** @param {Tile} tile */
  const isIncluded = ({ item, label }) => !label && !leftOut.has(item.id);

  /** @param {Tile} tile */
  const isSeen = (tile) => tile.element.classList.contains("seen");

  /** @param {Tile} tile */
  function mark(tile) {
    assign(tile.element, { "aria-selected": String(isIncluded(tile)) });
    tile.element.children[1].replaceChildren(tile.label ? classTag(tile.label) : isIncluded(tile) ? "" : "Left out");
  }

  /** @param {number} index */
  function point(index) {
    cursor = clamp(index, 0, tiles.length - 1);
    tiles.forEach((tile, at) => tile.element.tabIndex = at === cursor ? 0 : -1);
    if (!document.querySelector("dialog[open]")) tiles[cursor]?.element.focus();
    closeUp.hidden ||= !tiles[cursor];
    fill(closeUp, !closeUp.hidden && thumbnail(tiles[cursor].item, 1280));
  }

  function enlarge() {
    closeUp.hidden = !closeUp.hidden;
    point(cursor);
    changed();
  }

  function toggle() {
    const tile = tiles[cursor];
    if (!tile || tile.label) return;
    if (!leftOut.delete(tile.item.id)) leftOut.add(tile.item.id);
    mark(tile);
    changed();
  }

  /** @param {Item[]} items */
  function lay(items) {
    tiles = items.map((item, index) => {
      const image = thumbnail(item, 320), click = () => (point(index), toggle());
      const attributes = { class: "tile", role: "option", "aria-label": item.name, title: item.name, click };
      /** @type {Tile} */
      const tile = { item, element: make("div", attributes, image, make("span", "verdict")) };
      image.addEventListener("load", () => setTimeout(() => {
        tile.element.classList.add("seen");
        changed();
      }, GLANCE_MS));
      mark(tile);
      return tile;
    });
    fill(grid, ...tiles.map((tile) => tile.element));
    closeUp.hidden = true;
    arrange();
    point(0);
  }

  /** @returns {Item[]} those that have been seen and are no exception */
  const included = () =>
    closeUp.hidden ? tiles.filter((tile) => isSeen(tile) && isIncluded(tile)).map(({ item }) => item) : [];

  /** @type {Command[]} */
  const commands = [
    { keys: ["space"], title: "Leave out", run: toggle },
    { keys: ["z"], title: "Enlarge", run: enlarge },
    {
      keys: ARROWS, shown: "Arrows", title: "Move", repeats: true,
      run: (key) => point(cursor + direction(key)[0] + columns * direction(key)[1]),
    },
    { keys: ["escape"], title: "Back to the sheet", run: () => closeUp.hidden || enlarge() },
  ];

  return {
    element,
    commands,
    included,
    controls: commands.slice(0, 2).map((command) => control(command)),
    clear: () => lay([]),
    items: () => tiles.map(({ item }) => item),
    isEmpty: () => tiles.length === 0,

    /** Whether every image on it is an exception. */
    isSpent: () => tiles.length > 0 && !tiles.some(isIncluded),

    /**
     * Fills the sheet if it is empty. One that is being looked at never changes.
     * @param {Item[]} items
     * @param {number} askedAt
     * @param {import("./dom.js").Notice} otherwise
     */
    offer(items, askedAt, otherwise) {
      const late = lateAnswers(), open = items.filter(({ id }) => !leftOut.has(id) && !late(id, askedAt));
      const room = Math.floor(grid.clientWidth / TILE_SIDE) * Math.floor(grid.clientHeight / TILE_SIDE);
      if (tiles.length === 0 && open.length > 0) lay(open.slice(0, clamp(room, FEWEST, MOST)));
      showNotice(notice, tiles.length > 0 ? undefined : otherwise);
    },

    /**
     * Labels the image under the cursor as an exception.
     * @param {string} label
     * @param {() => void} [reopen] puts the view as it is now, after an undo
     * @returns {boolean} whether there was one
     */
    answerOne(label, reopen) {
      const tile = tiles[cursor];
      if (!tile || !isSeen(tile) || closeUp.querySelector(":not(.loaded)")) return false;
      const before = tile.label;
      give({ items: [{ ...tile.item, label: before }], label, restore() {
        reopen?.();
        if (!tiles.some(({ item }) => item === tile.item)) lay([tile.item]);
        point(tiles.findIndex(({ item }) => item === tile.item));
        tiles[cursor].label = before;
        mark(tiles[cursor]);
      } });
      tile.label = label;
      mark(tile);
      point(cursor + 1);
      return true;
    },

    /**
     * Labels the rest, and empties the sheet.
     * @param {string} label
     * @param {() => void} [reopen]
     * @returns {boolean} whether there were any
     */
    answerAll(label, reopen) {
      const items = included();
      if (items.length === 0) return false;
      give({ items, label, restore() {
        reopen?.();
        lay(items);
      } });
      lay([]);
      return true;
    },
  };
}

/**
 * A row of buttons of which one is chosen.
 * @param {import("./dom.js").Child[]} labels
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
export const choices = (labels, chosen, choose) => labels.map((label, index) => make("button", {
  type: "button", class: "choice", "aria-pressed": String(index === chosen), click: () => choose(index),
}, label));

/**
 * The keys that step through those buttons.
 * @param {string} title
 * @param {(step: number) => void} turn
 * @returns {Command}
 */
export const paging = (title, turn) =>
  ({ keys: ["pagedown", "pageup", ".", ","], title, run: (key) => turn(["pageup", ","].includes(key) ? -1 : 1) });
