/** Steps through the frames before and after the image that is being asked about. */
import { get } from "./api.js";
import { classTag } from "./classes.js";
import { assign, fill, make, warn } from "./dom.js";
import { clamp } from "./format.js";
import { load } from "./pictures.js";
import { thumbnail } from "./thumbnails.js";

/** @typedef {import("./protocol.js").Item} Item */

/**
 * @param {() => void} moved
 * @param {boolean} blind whether to hide the frames' labels
 */
export function createFrames(moved, blind) {
  const element = make("div", { class: "frames", role: "group", "aria-label": "Neighbouring frames", hidden: true });
  /** @type {import("./protocol.js").Neighbours | undefined} */
  let run;
  let position = 0, closings = 0;

  /** @param {number} index */
  function select(index) {
    if (!run) return;
    position = clamp(index, 0, run.items.length - 1);
    [...element.children].forEach((frame, at) => assign(frame, { "aria-current": at === position }));
    element.children[position].scrollIntoView({ inline: "center", block: "nearest" });
    moved();
    run.items.slice(Math.max(0, position - 1), position + 2).forEach(load);
  }

  /**
   * @param {Item} asked
   * @param {number} offset
   */
  async function step(asked, offset) {
    if (run) return select(position + offset);
    const before = closings;
    /** @type {import("./protocol.js").Neighbours} */
    const found = await get(`api/neighbours/${asked.id}`);
    if (before !== closings) return;
    if (found.items.length < 2) return warn("This image has no neighbouring frames.");
    run = found;
    fill(element, ...found.items.map((item, index) => {
      const distance = index - found.index;
      return make("button", { type: "button", class: !distance && "asked", click: () => select(index) },
        thumbnail(item, 128),
        make("span", {}, distance ? `${distance > 0 ? "+" : "−"}${Math.abs(distance)}` : "Asked"),
        !blind && item.label && classTag(item.label));
    }));
    element.hidden = false;
    select(found.index + offset);
  }

  function close() {
    closings++;
    run = undefined;
    element.hidden = true;
  }

  /** @returns {Item | undefined} the frame that has been stepped to, unless it is the one that is asked about */
  const neighbour = () => run && position !== run.index ? run.items[position] : undefined;

  return { element, step, close, neighbour };
}
