/** The view that asks about the most useful images. */
import { classTag } from "./classes.js";
import { createDesk } from "./desk.js";
import { make } from "./dom.js";
import { percent } from "./format.js";
import { follow, state } from "./project.js";

/** @typedef {import("./protocol.js").Item} Item */

/**
 * With one class, the model has nothing else to say.
 * @param {Item} item
 */
const suggestion = (item) => item.label || state.classes.length < 2 ? undefined : item.predicted;

export const desk = createDesk({
  prompt(item) {
    const suggested = suggestion(item);
    if (item.label) return [make("span", "faint", "Labelled"), classTag(item.label)];
    return suggested ? [
      make("span", "faint", "Model's guess"),
      classTag(suggested),
      // From descriptions alone, confidence is no probability.
      state.labelled > 0 && make("span", "faint", percent(item.confidence ?? 0)),
    ] : [];
  },
  agree: { title: "Agree", label: suggestion },
});

const updateQueue = follow(() => "api/queue", (/** @type {import("./protocol.js").Queue} */ { items }, askedAt) =>
  desk.offer(items, askedAt, {
    title: "Every image has an answer",
    text: "Look for slips under Review, or download the model under Sign-off.",
  }));

/** An audit keeps its images out of training, so none that was lined up before it may be asked about. */
export function requeue() {
  desk.clear();
  updateQueue(true);
}

/** @type {import("./navigation.js").View} */
export const labelView = {
  ...desk,
  name: "label",
  title: "Label",
  key: "shift+l",
  update() {
    desk.update();
    updateQueue();
  },
};
