/** Gives answers, and takes them back from the last. */
import { classTag, isClass, presentName } from "./classes.js";
import { afterPaint, fill, make, part, redraw, warn } from "./dom.js";
import { counted, lastPart } from "./format.js";
import { control } from "./keys.js";
import { go, view } from "./navigation.js";
import { send } from "./outbox.js";
import { flashClass } from "./panel.js";

/** @typedef {import("./protocol.js").Item} Item */

/**
 * @typedef {object} Answer
 * @property {Item[]} items
 * @property {string} label
 * @property {() => void} restore shows the images again after an undo
 * @property {boolean} [audit] whether it judges the model instead of teaching it
 */

/** @type {(Answer & {action: string, place: string})[]} */
const given = [];

/**
 * An audit's answers have no rows, because `meniscus teach` would train on them.
 * @param {Answer} answer
 * @param {(item: Item) => string} labelOf
 * @returns {[string, string][]}
 */
const rowsOf = ({ items, audit }, labelOf) => audit ? [] : items.map((item) => [item.name, labelOf(item)]);

/**
 * @param {string} verb
 * @param {Answer} answer
 */
function report(verb, { items, label, audit }) {
  const subject = items.length > 1 || audit ? counted(items.length, "image") : lastPart(items[0].name);
  afterPaint(() => {
    fill(part("last"), verb, make("bdi", "name", subject), "as", classTag(label));
    redraw(part("undo"), given.length > 0, () => [given.length > 0 && control(undoing)]);
  });
}

/** @param {Answer} answer */
export function give(answer) {
  const { items, label, audit } = answer;
  const action = crypto.getRandomValues(new Uint32Array(4)).join("-"), answers = items.map(({ id }) => ({ id, label }));
  const body = { action, answers, new_class: !isClass(label) };
  send({ route: audit ? "api/audit/answer" : "api/answer", body, rows: rowsOf(answer, () => label) });
  given.push({ ...answer, action, place: view.name });
  report("Labelled", answer);
  afterPaint(() => flashClass(label));
}

function undo() {
  const answer = given.pop();
  if (!answer) return warn("There is nothing to undo in this tab.");
  const rows = rowsOf(answer, (item) => item.label ?? "no label");
  send({ route: "api/undo", body: { action: answer.action }, rows, restores: answer.items.map(({ id }) => id) });
  go(answer.place);
  answer.restore();
  report("Took back", { ...answer, label: presentName(answer.label) });
}

/** @type {import("./keys.js").Command} */
export const undoing = { keys: ["u", "ctrl+z", "backspace"], title: "Undo", run: undo };
