/**
 * Every answer goes into the browser's storage first, and leaves it when the server has it on disk. The tabs of a
 * project share that storage. Each sends all of it in order, which is safe since the server carries out an action once.
 */
import { post } from "./api.js";
import { afterPaint, warn } from "./dom.js";
import { changed, pause, refreshAfterSaving, state } from "./project.js";
import { isFleeting, remove, store, stored } from "./storage.js";

/**
 * @typedef {object} Letter
 * @property {number} time orders the letters
 * @property {string} route
 * @property {{action: string, answers?: {id: string, label: string}[], new_class?: boolean}} body
 * @property {string[]} [restores] the images that an undo asks about again
 * @property {[string, string][]} rows the files and labels that would tell `meniscus teach` the same
 */

/** @type {import("./api.js").Failure | undefined} Why the first letter is still here. */
export let obstacle;

/** @type {Map<string, number>} When each image's answer was saved. */
const savedAt = new Map();
let sending = false;

const prefix = () => `unsaved ${state.project} `;

/** @param {Letter} letter */
const keyOf = (letter) => `${prefix()}${letter.route} ${letter.body.action}`;

/** @param {Letter} letter */
const idsOf = (letter) => letter.body.answers?.map((answer) => answer.id) ?? [];

/** @returns {Letter[]} the oldest first */
export const unsaved = () => stored(prefix()).sort((a, b) => a.time - b.time);

/** Whether closing the page would lose some, since the browser did not store them. */
export const atRisk = () => isFleeting(prefix());

export async function untilSaved() {
  while (unsaved().length > 0) await pause();
}

/** @param {Letter} letter */
function noteSaved(letter) {
  for (const id of idsOf(letter)) savedAt.set(id, performance.now());
  for (const id of letter.restores ?? []) savedAt.delete(id);
}

/** @param {(ids: string[]) => void} listener told at once of the images that another tab answers */
export function onOtherTabsAnswer(listener) {
  window.addEventListener("storage", ({ key, oldValue, newValue }) => {
    if (!state || !key?.startsWith(prefix())) return;
    const letter = JSON.parse(String(newValue ?? oldValue));
    noteSaved(letter);
    if (newValue) listener(idsOf(letter));
  });
}

/** @param {Letter} letter */
export const keep = (letter) => store(keyOf(letter), letter);

/** @param {Letter} letter */
export const discard = (letter) => remove(keyOf(letter));

/** Sends letters until none is left or one cannot be delivered now. */
export async function flush() {
  if (sending) return;
  sending = true;
  let sent = false;
  for (let letter; (letter = unsaved()[0]); sent = true) {
    const failure = await post(letter.route, letter.body).then(() => undefined, (error) => error);
    // Only a refusal gives a letter up; a fault of the server's is no reason to lose labels.
    obstacle = failure?.passing || failure?.status >= 500 ? failure : undefined;
    if (obstacle) break;
    if (failure) warn(`Not saved: ${failure.message}`);
    noteSaved(letter);
    discard(letter);
  }
  sending = false;
  if (sent) await refreshAfterSaving();
}

/** @param {Omit<Letter, "time">} letter */
export function send(letter) {
  keep({ ...letter, time: Math.max(Date.now(), (unsaved().at(-1)?.time ?? 0) + 1) });
  afterPaint(() => {
    flush();
    changed();
  });
}

/**
 * A list from the server cannot know of answers that reached it later, or have yet to.
 * @returns {(id: string, askedAt: number) => boolean} whether an image has such an answer, which was not taken back
 */
export function lateAnswers() {
  /** @type {Map<string, boolean>} */
  const waiting = new Map();
  for (const letter of unsaved()) for (const id of letter.restores ?? idsOf(letter)) waiting.set(id, !letter.restores);
  return (id, askedAt) => waiting.get(id) ?? (savedAt.get(id) ?? 0) > askedAt;
}
