/** The view for signing off: a blind audit, its result, and what to take away. */
import { post } from "./api.js";
import { classTag, paint } from "./classes.js";
import { createDesk } from "./desk.js";
import { field } from "./dialogs.js";
import { make, redraw } from "./dom.js";
import { percent, sentence, whole } from "./format.js";
import { keycap } from "./keys.js";
import { changed, follow } from "./project.js";
import { takeaway } from "./takeaway.js";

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

const progress = make("p", { role: "status" }), result = make("section", "card");
const startKey = keycap("enter"), startButton = make("button", {}, "Start an audit", startKey);
const startForm = make("form", { class: "row", submit: start },
  field("Images to judge", size), startButton);
const invitation = make("section", "card", make("h2", {}, "Measure the model with an audit"),
  make("p", "faint", "You judge a random sample without seeing the model's answers. Those images stay out of " +
    "training, so the result tells how it does on images that it has not learnt from. More give a narrower range."),
  startForm, progress);
const page = make("div", "document", make("div", {}, result, invitation), takeaway.element);
const element = make("div", "split");

/** Whether the model has yet to be audited. */
const due = () => result.hidden || audit?.summary?.stale === true;

/** @type {import("./keys.js").Command} */
const starting = { keys: ["enter"], title: "Start an audit", run: () => startForm.requestSubmit() };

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

/** @type {import("./navigation.js").View} */
export const auditView = {
  name: "sign-off",
  title: "Sign-off",
  key: "shift+s",
  element,
  commands: () => desk.busy() ? desk.commands() : [...due() ? [starting] : [], ...takeaway.commands],
  answerer: () => desk.busy() ? desk.answerer() : undefined,
  update() {
    desk.update();
    redraw(element, desk.busy(), () => [desk.busy() ? desk.element : page]);
    const { summary, drawing, reason } = audit ?? {};
    result.hidden = !summary || summary.answered < summary.asked;
    startButton.classList.toggle("primary", due());
    startKey.hidden = !due();
    redraw(result, summary, () => summary ? drawResult(summary) : []);
    redraw(progress, [drawing, reason], () =>
      [drawing ? make("span", "faint", sentence(reason ?? "drawing the sample"))
        : reason && make("span", "problem", sentence(reason))]);
    takeaway.update();
    updateAudit();
  },
};
