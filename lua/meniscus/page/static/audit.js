/** The view for signing off: a blind audit, its result, and what to take away. */
import { post } from "./api.js";
import { createDesk } from "./desk.js";
import { field } from "./dialogs.js";
import { make, redraw } from "./dom.js";
import { lastPart, sentence, whole } from "./format.js";
import { control, keycap } from "./keys.js";
import { requeue } from "./label.js";
import { untilSaved } from "./outbox.js";
import { changed, follow } from "./project.js";
import { drawResult } from "./result.js";
import { takeaway } from "./takeaway.js";

/** @typedef {import("./protocol.js").Audit} Audit */
/** @typedef {import("./keys.js").Command} Command */

/** @type {Audit | undefined} */
let audit;
let paused = false;

function togglePause() {
  paused = !paused;
  changed();
}

/** @type {Record<string, Command>} */
const { pausing, resuming, starting } = {
  pausing: { keys: ["shift+p"], title: "Pause", run: togglePause },
  resuming: { keys: ["shift+p"], title: "Go on with it", run: togglePause },
  starting: { keys: ["enter"], title: "Start an audit", run: () => startForm.requestSubmit() },
};

const desk = createDesk({
  audit: true,
  prompt() {
    const { answered = 0, asked = 1, source, stale } = audit?.summary ?? {};
    return [
      stale && make("span", { class: "badge", title: "The model has changed since it was drawn." }, "Out of date"),
      make("span", "faint name", "Blind audit", source && make("bdi", { title: source }, ` of ${lastPart(source)}`)),
      make("progress", { value: answered, max: asked, "aria-label": "Audit" }),
      `${whole(answered)} of ${whole(asked)}`,
      control(pausing),
    ];
  },
});

/**
 * @param {Audit} reply
 * @param {number} askedAt
 */
function receive(reply, askedAt) {
  const another = reply.summary?.id !== audit?.summary?.id;
  if (another || reply.summary?.asked !== audit?.summary?.asked) requeue();
  audit = reply;
  paused &&= !another && reply.pending.length > 0;
  if (another) desk.clear();
  desk.offer(reply.pending, askedAt);
  changed();
}
const updateAudit = follow(() => "api/audit", receive);

const size = make("input", { type: "number", min: 10, max: 1000, value: 100, required: true });
const origin = make("select"), originField = field("From", origin);

/** @param {SubmitEvent} event */
async function start(event) {
  event.preventDefault();
  if (audit?.drawing) return;
  await untilSaved(); // or the audit would be out of date at once
  const askedAt = performance.now();
  receive(await post("api/audit/start", { count: size.valueAsNumber, other_day: origin.value === "other" }), askedAt);
  updateAudit(true);
  size.blur();
}

const progress = make("p", { role: "status" }), result = make("section", "card");
const startKey = keycap("enter"), startButton = make("button", {}, starting.title, startKey);
const startForm = make("form", { class: "row", submit: start },
  field("Images to judge", size), originField, startButton);
const invitation = make("section", "card", make("h2", {}, "Measure the model with an audit"),
  make("p", "faint", "You judge a random sample without seeing the model's answers. Those images stay out of " +
    "training, so the result tells how it does on images that it has not learnt from. More give a narrower range, " +
    "and while the model stays the same, a larger number extends its audit."),
  startForm, progress);
const page = make("div", "document", make("div", {}, result, invitation), takeaway.element);
const element = make("div", "split");

/** Whether the desk is shown, as it is while the first reply or the last answer is awaited: Enter starts nothing. */
const asking = () => !paused && (!audit || audit.pending.length > 0 || desk.busy());

/** Whether the model has yet to be audited, on the other day's images if there are any. */
function due() {
  const { summary, other_day: otherDay } = audit ?? {};
  return !summary || summary.stale === true || !paused && summary.source !== otherDay;
}

/** @param {import("./protocol.js").AuditSummary} summary */
const drawPaused = ({ answered, asked, stale }) => [
  make("h2", {}, "An audit is under way"),
  stale && make("p", "caution", "The model has changed since it was drawn, so its result will be out of date."),
  make("div", "row", make("p", "grow faint", `${whole(answered)} of ${whole(asked)} images have an answer.`),
    control(resuming, resuming.title, stale ? "" : "primary")),
];

function drawPage() {
  const { summary, drawing, reason, other_day: otherDay } = audit ?? {};
  result.hidden = !summary || !paused && summary.answered < summary.asked;
  redraw(result, [summary, paused], () => summary ? (paused ? drawPaused : drawResult)(summary) : []);
  originField.hidden = !otherDay;
  redraw(origin, otherDay, () => [
    otherDay && make("option", { value: "other" }, lastPart(otherDay)), make("option", { value: "pool" }, "The pool"),
  ]);
  startButton.classList.toggle("primary", due());
  startKey.hidden = !due();
  redraw(progress, [drawing, reason], () =>
    [drawing ? make("span", "faint", sentence(reason ?? "drawing the sample. New images are read first…"))
      : reason && make("span", "problem", sentence(reason))]);
  takeaway.update();
}

/** @type {import("./navigation.js").View} */
export const auditView = {
  name: "sign-off",
  title: "Sign-off",
  key: "shift+s",
  element,
  commands: () => asking() ? [...desk.commands(), pausing]
    : [...due() ? [starting] : [], ...paused ? [resuming] : [], ...takeaway.commands],
  answerer: () => asking() ? desk.answerer() : undefined,
  update() {
    desk.update();
    redraw(element, asking(), () => [asking() ? desk.element : page]);
    drawPage();
    updateAudit();
  },
};
