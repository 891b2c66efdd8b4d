/** The view that shows many images of one predicted class, to confirm at once. */
import { classTag, isClass, orderedClasses, presentName } from "./classes.js";
import { make, redraw } from "./dom.js";
import { counted, whole } from "./format.js";
import { control } from "./keys.js";
import { changed, explain, follow } from "./project.js";
import { choices, createSheet, paging } from "./sheet.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Grid>} Reply */
/** @typedef {import("./keys.js").Command} Command */

const sheet = createSheet("Images that the model puts in this class");
const tabs = make("header", "bar choices"), summary = make("p", "grow faint"), action = make("span");
let chosen = "", askedAt = 0;
/** @type {Reply | undefined} */
let reply;

const names = () => orderedClasses().map(({ name }) => name);

const updateGrid = follow(() => `api/grid?class=${encodeURIComponent(chosen)}`, (/** @type {Reply} */ fresh, at) => {
  [reply, askedAt] = [fresh, at];
  draw();
});

/** @param {string} name */
function choose(name) {
  [chosen, reply] = [name, undefined];
  sheet.clear();
  updateGrid(true);
  queueMicrotask(changed);
}

/** @returns {() => void} returns to the present class */
const bookmark = (name = chosen) => () => presentName(name) === chosen || choose(presentName(name));

/** @type {Command} */
const confirming = {
  keys: ["enter"],
  title: "Confirm the rest",
  run() {
    if (sheet.isSpent()) sheet.clear();
    else sheet.answerAll(chosen, bookmark());
    draw();
  },
};

const turning = paging("Next or previous class", (step) => {
  const all = names();
  choose(all.at((all.indexOf(chosen) + step) % all.length) ?? "");
});

function draw() {
  const all = names();
  sheet.offer(reply?.value?.items ?? [], askedAt, all.length < 2
    ? { title: "Not yet", text: "Once two classes have labels, you can confirm the model's guesses here in bulk." }
    : explain(reply, "Sorting the images", {
      title: "Nothing more to confirm in this class",
      text: "The model puts no other unlabelled image in it.",
    }));
  const count = sheet.included().length, total = reply?.value?.total;
  redraw(tabs, [all, chosen], () => choices(all.map(classTag), all.indexOf(chosen), (index) => choose(all[index])));
  redraw(summary, total, () => [total ? `${counted(total, "image")} found. ` : "", "A class's key corrects one."]);
  footer.hidden = sheet.isEmpty();
  const text = sheet.isSpent() ? "Next sheet" : `Confirm ${whole(count)}`;
  redraw(action, text, () => [control(confirming, text, count > 0 ? "primary" : "")]);
}

const footer = make("footer", "bar", ...sheet.controls, summary, action);

/** @type {import("./navigation.js").View} */
export const confirmView = {
  name: "confirm",
  title: "Confirm",
  key: "shift+c",
  element: make("section", "desk", tabs, sheet.element, footer),
  commands: () => [confirming, turning, ...sheet.commands],
  answerer: () => (label) => sheet.answerOne(label, bookmark()),
  enter: () => choose(chosen),
  update() {
    chosen = presentName(chosen);
    if (names().length > 0 && !isClass(chosen)) choose(names()[0]);
    draw();
    if (names().length > 1) updateGrid();
  },
};
