/** The view for signing off: a blind audit, its result, and how to take the model and the report away. */
import { post } from "./api.js";
import { classTag, paint } from "./classes.js";
import { createDesk } from "./desk.js";
import { field } from "./dialogs.js";
import { button, fill, make, redraw } from "./dom.js";
import { percent, sentence, whole } from "./format.js";
import { changed, follow, state } from "./project.js";

/** @typedef {import("./protocol.js").Audit} Audit */
/** @typedef {import("./protocol.js").Estimate} Estimate */

/** @type {Audit | undefined} */
let audit;

const desk = createDesk({
  audit: true,
  prompt() {
    const { answered = 0, asked = 1 } = audit?.summary ?? {};
    return [
      make("span", "faint", "Blind audit"),
      make("progress", { value: answered, max: asked, "aria-label": "Audit" }),
      `${whole(answered)} of ${whole(asked)}`,
    ];
  },
});

const updateAudit = follow(() => "api/audit", (/** @type {Audit} */ reply, askedAt) => {
  audit = reply;
  desk.offer(reply.pending, askedAt, { title: "Adding up", busy: true });
  changed();
});

const size = make("input", { type: "number", min: 10, max: 1000, value: 100, required: true });

/** @param {SubmitEvent} event */
async function start(event) {
  event.preventDefault();
  if (audit?.drawing) return;
  audit = await post("api/audit/start", { count: size.valueAsNumber });
  updateAudit(true);
  size.blur();
  changed();
}

const progress = make("p", { role: "status" }), result = make("section", "card"), takeaway = make("section", "card");
const startButton = make("button", {}, "Start an audit");
const startForm = make("form", { class: "row", submit: start },
  field("Images to judge", size), startButton);
const invitation = make("section", "card", make("h2", {}, "Measure the model with an audit"),
  make("p", "faint", "You judge a random sample without seeing the model's answers. Those images stay out of " +
    "training, so the result tells how it does on images that it has not learnt from. More give a narrower range."),
  startForm, progress);
const page = make("div", "document", make("div", {}, result, invitation), takeaway);
const element = make("div", "split");

/**
 * To a tenth of a percent, as in the report.
 * @param {number} share
 * @param {(value: number) => number} [round]
 */
const figure = (share, round = Math.round) => (round(1000 * share) / 10).toFixed(1);

/** @param {Estimate} estimate */
const range = ({ low, high }) => `${figure(low, Math.floor)} to ${figure(high, Math.ceil)}%`;

/** @param {{name: string, recall?: Estimate}} row */
function recallRow({ name, recall }) {
  const heading = make("th", { scope: "row" }, classTag(name));
  if (!recall) return make("tr", {}, heading, make("td", { colspan: 3, class: "faint" }, "None in the sample"));
  const span = make("span", "filled"), mark = make("span", "mark");
  Object.assign(span.style, { left: percent(recall.low), width: percent(recall.high - recall.low) });
  mark.style.left = percent(recall.value);
  return make("tr", {}, heading, make("td", "interval", paint(make("span", "track", span, mark), name)),
    make("td", {}, `${figure(recall.value)}%`), make("td", "faint", range(recall)));
}

/** @param {import("./protocol.js").AuditSummary} summary */
function drawResult({ accuracy, classes = [], answered, model, stale, scope, caveats }) {
  if (!accuracy) return [make("h2", {}, "The audit has no result"), make("p", "faint", "No image was given a class.")];
  return [
    make("div", "row", make("h2", "grow", "Audit result"),
      stale !== undefined && make("span", stale ? "badge" : "badge good", stale ? "Out of date" : "Current")),
    stale && make("p", "caution", "The model has changed since. Start a new audit before you sign it off."),
    make("p", "headline", make("strong", {}, `${figure(accuracy.value)}%`),
      ` accuracy, with a 95% range of ${range(accuracy)}`),
    make("table", {},
      make("thead", {}, make("tr", {}, ...["Class", "How much of it is found", "Recall", "95% range"].map(
        (heading) => make("th", { scope: "col" }, heading)))),
      make("tbody", {}, ...classes.map(recallRow))),
    make("p", {}, `${whole(answered)} answers judge the model `, make("code", { title: model }, model.slice(0, 12)),
      ` on ${scope}.`),
    make("ul", "caveats", ...caveats.map((caveat) => make("li", {}, caveat))),
  ];
}

/**
 * @param {string} purpose
 * @param {string} line
 */
function commandLine(purpose, line) {
  const copy = button("Copy", () => navigator.clipboard.writeText(line).then(() => fill(copy, "Copied")), "quiet");
  const code = make("code", {}, ...line.split(/(?<= )/).map((word) => make("span", {}, word)));
  return make("div", "field", make("span", {}, purpose), make("div", "command", code, copy));
}

function drawTakeaway() {
  const pool = state.arguments;
  return [
    make("h2", {}, "Take it to the line"),
    commandLine("Write the report for your quality record", `meniscus status ${pool} --report report.html`),
    commandLine("Save the model as one file", `meniscus export ${pool} model.safetensors`),
    commandLine("Classify images as a camera writes them", "meniscus predict model.safetensors camera/ --watch"),
  ];
}

/** @type {import("./navigation.js").View} */
export const auditView = {
  name: "sign-off",
  title: "Sign-off",
  key: "shift+s",
  element,
  commands: () => desk.busy() ? desk.commands() : [],
  answerer: () => desk.busy() ? desk.answerer() : undefined,
  update() {
    desk.update();
    redraw(element, desk.busy(), () => [desk.busy() ? desk.element : page]);
    const { summary, drawing, reason } = audit ?? {};
    result.hidden = !summary || summary.answered < summary.asked;
    startButton.classList.toggle("primary", result.hidden || summary?.stale === true);
    redraw(result, summary, () => summary ? drawResult(summary) : []);
    redraw(progress, [drawing, reason], () =>
      [drawing ? make("span", "faint", sentence(reason ?? "drawing the sample"))
        : reason && make("span", "problem", sentence(reason))]);
    redraw(takeaway, state.arguments, drawTakeaway);
    updateAudit();
  },
};
