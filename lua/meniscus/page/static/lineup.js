/** The images that wait for their turn. The first few are decoded meanwhile. */
import { lateAnswers } from "./outbox.js";
import { isReady, load } from "./pictures.js";

/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {{item: Item, askedAt: number}} Entry An image, and when the server was asked for the list with it. */

const AHEAD = 4;

export function createLineup() {
  /** @type {Entry[]} The server's, the best first. */
  let offered = [];
  /** @type {Entry[]} Those that an undo pushed off the screen, which come back first. */
  let displaced = [];
  /** @type {Entry | undefined} */
  let current;
  let preparing = false;

  /** @param {Entry[]} entries */
  function open(entries) {
    const late = lateAnswers();
    return entries.filter(({ item, askedAt }) => item.id !== current?.item.id && !late(item.id, askedAt));
  }

  /** Loads one at a time, so that a new ranking soon gets its turn. */
  async function prepare() {
    if (preparing) return;
    preparing = true;
    const tried = new Set();
    const wanted = () => open(offered).slice(0, AHEAD).find(({ item }) => !isReady(item) && !tried.has(item.id));
    for (let entry; (entry = wanted());) {
      tried.add(entry.item.id);
      await load(entry.item).done;
    }
    preparing = false;
  }

  return {
    prepare,

    /** The image whose turn it is. Only `advance`, `interpose` and `clear` change it. */
    current: () => current?.item,

    /** Whether it has been answered in another view. */
    overtaken: () => Boolean(current && lateAnswers()(current.item.id, current.askedAt)),

    /**
     * @param {Item[]} items
     * @param {number} askedAt
     */
    offer(items, askedAt) {
      // What is decoded of the last ranking stands by until something of this one is.
      const ids = new Set(items.map(({ id }) => id));
      const spare = items.length < AHEAD ? [] : open(offered).filter(({ item }) => isReady(item) && !ids.has(item.id));
      offered = [...items.map((item) => ({ item, askedAt })), ...spare.slice(0, AHEAD)];
    },

    advance() {
      [displaced, offered] = [open(displaced), open(offered)];
      current = displaced.shift() ?? offered.find(({ item }) => isReady(item)) ?? offered[0];
    },

    clear() {
      [offered, displaced, current] = [[], [], undefined];
    },

    /** @param {Item} item takes the turn now */
    interpose(item) {
      if (current && current.item.id !== item.id) displaced.unshift(current);
      current = { item, askedAt: performance.now() };
    },
  };
}
