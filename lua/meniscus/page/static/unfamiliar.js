/** The view that shows groups of images like no known class, to name. */
import { nameClass } from "./dialogs.js";
import { make, redraw } from "./dom.js";
import { counted, whole } from "./format.js";
import { control } from "./keys.js";
import { explain, follow } from "./project.js";
import { choices, createSheet, paging } from "./sheet.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Unfamiliar>} Reply */
/** @typedef {import("./keys.js").Command} Command */

const sheet = createSheet("Images like no known class");
const tabs = make("header", "bar choices");
/** @type {Reply | undefined} */
let reply;
/** @type {import("./protocol.js").Unfamiliar["groups"]} Those of the sheet, which outlast a new reply. */
let groups = [];
let chosen = 0, askedAt = 0;

const updateGroups = follow(() => "api/unfamiliar", (/** @type {Reply} */ fresh, at) => {
  [reply, askedAt] = [fresh, at];
  draw();
});

/** @param {number} index */
function choose(index) {
  chosen = (index + groups.length) % groups.length || 0;
  sheet.clear();
  draw();
}

/** @type {Command} */
const naming = {
  keys: ["enter"],
  title: "Name this group",
  run() {
    const count = sheet.included().length;
    if (sheet.isSpent()) choose(chosen + 1);
    else if (count > 0) nameClass(counted(count, "image"), sheet.answerAll);
  },
};

const turning = paging("Next or previous group", (step) => choose(chosen + step));

function draw() {
  if (sheet.isEmpty()) groups = reply?.value?.groups ?? [];
  if (chosen >= groups.length) chosen = 0;
  sheet.offer(groups[chosen]?.items ?? [], askedAt, explain(reply, "Looking for unfamiliar images", {
    title: groups.length > 0 ? "Nothing is left of this group" : "Nothing looks unfamiliar",
    text: "Images that resemble each other but none of your classes show up here. They may be a new kind of defect.",
  }));
  const sizes = groups.map(({ size }) => size);
  [tabs.hidden, footer.hidden] = [groups.length === 0, sheet.isEmpty()];
  redraw(tabs, [sizes, chosen], () => choices(sizes.map((size, index) =>
    make("span", {}, `Group ${index + 1} `, make("span", "faint", `(${whole(size)})`))), chosen, choose));
}

const footer = make("footer", "bar", ...sheet.controls,
  make("p", "grow faint", "These may be a new class, or a new look of one that you have."),
  control(naming, naming.title, "primary"));

/** @type {import("./navigation.js").View} */
export const unfamiliarView = {
  name: "unfamiliar",
  title: "Unfamiliar",
  key: "shift+u",
  element: make("section", "desk", tabs, sheet.element, footer),
  commands: () => [naming, turning, ...sheet.commands],
  answerer: () => sheet.answerOne,
  enter() {
    reply = undefined;
    sheet.clear();
    updateGroups(true);
  },
  update() {
    draw();
    updateGroups();
  },
};
