/** The view that shows the groups of images that are least like the labelled ones, to name. */
import { nameClass } from "./dialogs.js";
import { make, redraw } from "./dom.js";
import { counted, whole } from "./format.js";
import { control } from "./keys.js";
import { explain, follow } from "./project.js";
import { choices, createSheet, paging } from "./sheet.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Unfamiliar>} Reply */
/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {import("./keys.js").Command} Command */

/** The model flags about one image in a hundred of any pool, but seldom this many that are alike. */
const TELLING_FLAGS = 5;

const sheet = createSheet("Images that are least like the labelled ones");
const tabs = make("header", "bar choices"), finding = make("p", { class: "finding", role: "status" });
/** @type {Reply | undefined} */
let reply;
/** @type {Item[][]} Those of the sheet, which outlast a new reply. */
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

/** @param {Item[]} items */
const flags = (items) => items.filter(({ unfamiliar }) => unfamiliar).length;

/**
 * @param {Item[]} items
 * @returns {[string, string]} how much it means that they stand out, and why
 */
function judge(items) {
  const count = flags(items), flagged = `The model flags ${count || "none"} of these ${items.length} as unfamiliar`;
  if (!items[0]?.predicted) return ["Too early to tell.", "The model can flag images once two classes have labels."];
  return count >= TELLING_FLAGS
    ? ["Unlike the known classes.", `${flagged}: a new class, or a new look of a known one.`]
    : ["Only the least covered.", `${flagged}, too few to point to a new class. Most pools have such groups.`];
}

function draw() {
  if (sheet.isEmpty()) groups = reply?.value?.groups ?? [];
  if (chosen >= groups.length) chosen = 0;
  sheet.offer(groups[chosen] ?? [], askedAt, explain(reply, "Looking for unfamiliar images", {
    title: groups.length > 0 ? "Nothing is left of this group" : "Nothing looks unfamiliar",
    text: "Images that resemble each other but none of your classes show up here. They may be a new kind of defect.",
  }));
  [tabs.hidden, finding.hidden, footer.hidden] = [groups.length === 0, sheet.isEmpty(), sheet.isEmpty()];
  redraw(tabs, [groups, chosen], () => choices(groups.map((items, index) => make("span", "row",
    `Group ${index + 1}`, make("span", "faint", `(${whole(items.length)})`),
    flags(items) >= TELLING_FLAGS && make("span", "badge", "flagged"))), chosen, choose));
  const [verdict, grounds] = judge(sheet.items());
  finding.classList.toggle("caution", flags(sheet.items()) >= TELLING_FLAGS);
  redraw(finding, grounds, () => [make("strong", {}, verdict), " ", grounds]);
}

const footer = make("footer", "bar", ...sheet.controls,
  make("p", "grow faint", "A class's key labels one."),
  control(naming, naming.title, "primary"));

/** @type {import("./navigation.js").View} */
export const unfamiliarView = {
  name: "unfamiliar",
  title: "Unfamiliar",
  key: "shift+u",
  element: make("section", "desk", tabs, finding, sheet.element, footer),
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
