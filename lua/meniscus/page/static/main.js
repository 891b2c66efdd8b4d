/** Starts the page, routes the keys, and keeps the frame round the views up to date. */
import { undoing } from "./answers.js";
import { Failure } from "./api.js";
import { auditView } from "./audit.js";
import { BAD_IMAGE, CANT_TELL, classOfKey, placeClasses } from "./classes.js";
import { confirmView } from "./confirm.js";
import { drawConnection, receiveHandover } from "./connection.js";
import { editClass, nameClass, showKeys } from "./dialogs.js";
import { fill, make, part, redraw, showNotice, warn } from "./dom.js";
import { percent, whole } from "./format.js";
import { CLASS_KEYS, control, nameKey } from "./keys.js";
import { labelView } from "./label.js";
import { startNavigation, view } from "./navigation.js";
import { flush } from "./outbox.js";
import { overviewView, verdict } from "./overview.js";
import { drawPanel, furnishPanel } from "./panel.js";
import { onChange, outage, pause, poolName, refresh, state } from "./project.js";
import { reviewView } from "./review.js";
import { unfamiliarView } from "./unfamiliar.js";

/** @typedef {import("./keys.js").Command} Command */

/** @param {string} [label] */
const answer = (label) => Boolean(label && view.answerer()?.(label));

/** @type {Command[]} */
const answering = [
  { keys: CLASS_KEYS, shown: "1 2 3 …", title: "Give the class with that key", run: (key) => answer(classOfKey(key)) },
  { keys: ["n"], title: "New class, or one by name", run: () => nameClass("this image", answer) },
  { keys: ["x"], title: "Can't tell", run: () => answer(CANT_TELL) },
  { keys: ["b"], title: "Bad image", run: () => answer(BAD_IMAGE) },
  { keys: ["m"], title: "Rename or merge classes", run: () => state.classes.length > 0 && editClass() },
];

/** @type {Command[]} */
let going = [];

/** @type {Command} */
const helping = { keys: ["?", "f1"], title: "Keys", run: () => showKeys(commands()) };

/** @returns {Record<string, Command[]>} those that apply now, by heading; of two with one key, the first wins */
const commands = () => ({
  [view.title]: view.commands(),
  Answers: [...view.answerer() ? answering : [], undoing],
  "Go to": [...going, helping],
});

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  // A held Enter would press a focused button again and again.
  if (event.repeat && event.key === "Enter") return event.preventDefault();
  if (document.querySelector("dialog[open]")) return;
  if (target.matches("input")) return event.key === "Escape" ? part("view").focus() : undefined;
  const key = nameKey(event);
  if (target.matches("button, a") && ["enter", "space"].includes(key)) return;
  const command = Object.values(commands()).flat().find(({ keys }) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) command.run(key);
}

function drawFrame() {
  const { images, encoded, labelled } = state, { title, advice, enough } = verdict();
  redraw(part("progress"), [images, encoded, labelled], () => [
    encoded < images && make("label", "row", `Reading images ${percent(Math.floor(100 * encoded / images) / 100)}`,
      make("progress", { value: encoded, max: images })),
    make("span", {}, make("strong", {}, whole(labelled)), ` of ${whole(images)} labelled`),
  ]);
  part("outlook").className = enough ? "good" : "";
  redraw(part("outlook"), [title, advice], () => [make("strong", {}, title), make("span", { title: advice }, advice)]);
}

/** @param {unknown} error */
function report(error) {
  // If the server is away, the banner says so once for all requests.
  if (error instanceof Failure && error.passing && (outage || error.status < 500)) return;
  warn(error instanceof Error ? error.message : String(error));
}

window.addEventListener("unhandledrejection", (event) => {
  // A server that is away is no fault of the page's, so it stays out of the console.
  if (event.reason instanceof Failure && event.reason.passing) event.preventDefault();
  report(event.reason);
});
window.addEventListener("error", (event) => report(event.error ?? event.message));

for (await refresh(); !state; await refresh()) {
  showNotice(part("opening"), { title: "The project cannot be opened yet", text: outage?.message, busy: true });
  await pause();
}
fill(part("pool"), make("bdi", { title: state.pool }, poolName()));
document.title = `${poolName()} · Meniscus`;
receiveHandover();
placeClasses();
onChange(() => {
  placeClasses();
  drawFrame();
  drawConnection();
  drawPanel();
  view.update();
});
going = startNavigation([labelView, confirmView, reviewView, unfamiliarView, overviewView, auditView]);

const [, naming, unsure, bad, editing] = answering;
furnishPanel([control(editing, "Edit")], [control(naming, "New class", "new"), control(unsure, unsure.title, ""),
  control(bad, bad.title, "")]);
fill(part("help"), control(helping));
document.addEventListener("keydown", press);
// A clicked button takes no focus, or the next Enter would press it again instead of doing what the page shows.
document.addEventListener("mousedown", (event) => {
  if (event.target instanceof Element && event.target.closest("button:not(dialog *), a")) event.preventDefault();
});

for (;;) {
  flush();
  await pause();
  await refresh().catch(report);
}
