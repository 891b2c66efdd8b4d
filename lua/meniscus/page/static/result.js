/** An audit's figures. */
import { classTag, paint } from "./classes.js";
import { make } from "./dom.js";
import { percent, whole } from "./format.js";

/** @typedef {import("./protocol.js").Estimate} Estimate */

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
export function drawResult({ accuracy, classes = [], answered, model, stale, scope, caveats }) {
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
