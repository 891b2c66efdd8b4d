/** Says whether everything is saved. If the server is away, offers two other ways to get the labels to it. */
import { button, make, part, redraw, saveFile, warn } from "./dom.js";
import { counted } from "./format.js";
import { atRisk, discard, keep, obstacle, unsaved } from "./outbox.js";
import { changed, outage, state } from "./project.js";

const HANDOVER = "#unsaved=";
let downloaded = false;

/**
 * The apostrophe keeps a spreadsheet from running the cell, and `meniscus teach` takes it off again.
 * @param {string} text
 */
const cell = (text) => `"${text.replace(/^(?='*[=+@\t\r-])/, "'").replaceAll('"', '""')}"`;

function download() {
  const rows = [["file", "label"], ...new Map(unsaved().flatMap((letter) => letter.rows))];
  saveFile(new Blob(rows.map((row) => `${row.map(cell).join()}\r\n`), { type: "text/csv" }), "unsaved-labels.csv");
  downloaded = true;
  changed();
}

/** Labels that were taught from the file must not arrive again some day, on top of newer ones. */
function forget() {
  unsaved().filter((letter) => letter.rows.length > 0).forEach(discard);
  downloaded = false;
  changed();
}

/**
 * Storage belongs to one port. So the letters go to another in the address's fragment, which stays in the browser.
 * @param {SubmitEvent} event
 */
function handOver(event) {
  event.preventDefault();
  const address = new URL(newAddress.value);
  address.hash = HANDOVER + encodeURIComponent(JSON.stringify({ project: state.project, letters: unsaved() }));
  window.removeEventListener("beforeunload", holdBack);
  location.assign(address);
}

/** Takes in the letters that a page at an earlier address handed over. */
export function receiveHandover() {
  if (!location.hash.startsWith(HANDOVER)) return;
  const { project, letters } = JSON.parse(decodeURIComponent(location.hash.slice(HANDOVER.length)));
  if (project === state.project) letters.forEach(keep);
  else warn("This is another project, so the unsaved labels were not added to it. They remain at the old address.");
}

/** @param {BeforeUnloadEvent} event */
function holdBack(event) {
  if (atRisk() || obstacle && unsaved().length > 0) event.preventDefault();
}
window.addEventListener("beforeunload", holdBack);

const newAddress = make("input", {
  type: "url", required: true, pattern: "https?://.*", placeholder: "Its new address", "aria-label": "Its new address",
});
const message = make("p", { role: "alert" }), rescue = make("div", "row");
const move = make("form", { class: "row", submit: handOver }, newAddress, make("button", {}, "Continue there"));
part("outage").append(message, move, rescue);

/**
 * @param {import("./api.js").Failure} failure
 * @returns {[string, string]} what happened, and what to do
 */
function describe({ status, message: reason }) {
  const where = atRisk() ? "in this tab, which must stay open," : "in this browser";
  if (status === 0) return [reason, `Run meniscus label again. Your labels wait ${where} until it is back.`];
  if (status === 403) return ["Meniscus has a new address.", "Paste it here, and your labels go along."];
  return ["Labels cannot be saved just now.", `They wait ${where} and are tried again. ${reason}`];
}

export function drawConnection() {
  const letters = unsaved(), failure = outage ?? (letters.length > 0 ? obstacle : undefined);
  const waiting = letters.reduce((sum, letter) => sum + (letter.body.answers?.length ?? 1), 0);
  const [busy, idle] = failure ? [`${counted(waiting, "answer")} not saved`, "Offline"] : ["Saving", "Saved"];
  const words = waiting ? busy : idle;
  part("saving").className = failure ? "bad" : waiting ? "" : "good";
  redraw(part("saving"), words, () => [words]);

  part("outage").hidden = !failure && !state.trouble;
  move.hidden = !failure || failure.status >= 500;
  const [title, advice] = failure ? describe(failure) : ["Learning has paused.", state.trouble];
  redraw(message, [title, advice], () => [make("strong", {}, title), " ", advice]);
  const teachable = Boolean(failure) && letters.some((letter) => letter.rows.length > 0);
  downloaded &&= teachable;
  redraw(rescue, [teachable, downloaded], () => [
    teachable && button("Download as CSV", download),
    downloaded && button("I have taught that file", forget),
  ]);
}
