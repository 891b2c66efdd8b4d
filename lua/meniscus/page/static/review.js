/** The view that asks again about the labels that are likeliest to be wrong. */
import { classTag } from "./classes.js";
import { createDesk } from "./desk.js";
import { make } from "./dom.js";
import { explain, follow } from "./project.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Review>} Reply */

let left = 0;

const desk = createDesk({
  prompt: ({ label, predicted }) => [
    left > 0 && make("span", "badge", `${left} to check`),
    ...predicted && predicted !== label ? [make("span", "faint", "Looks like"), classTag(predicted)] : [],
    ...label ? [make("span", "faint", "Labelled"), classTag(label)] : [],
  ],
  agree: { title: "Keep", label: (item) => item.label },
});

const updateList = follow(() => "api/review", (/** @type {Reply} */ reply, askedAt) => {
  const items = reply.value?.items ?? [];
  left = items.length;
  desk.offer(items, askedAt, explain(reply, "Checking each label against the others", {
    title: "No labels to check",
    text: "A label that disagrees with those of similar images will show up here, to keep or to change.",
  }));
});

/** @type {import("./navigation.js").View} */
export const reviewView = {
  ...desk,
  name: "review",
  title: "Review",
  key: "shift+r",
  update() {
    desk.update();
    updateList();
  },
};
