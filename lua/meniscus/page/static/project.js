/** The project as the server last described it. */
import { get } from "./api.js";
import { lastPart, sentence } from "./format.js";

const POLL_MS = 500;

export const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** @type {import("./protocol.js").State} */
export let state;

/** @type {import("./api.js").Failure | undefined} Why the state is out of date. */
export let outage;

/** @type {(() => void)[]} */
const listeners = [];
let asked = 0, heard = 0, saves = 0;

/** @param {() => void} listener called whenever anything about the project may have changed */
export function onChange(listener) {
  listeners.push(listener);
}

export const poolName = () => lastPart(state.pool);

export function changed() {
  for (const listener of listeners) listener();
}

export async function refresh() {
  const turn = ++asked;
  const [fresh, failure] = await get("api/state").then((reply) => [reply], (error) => [state, error]);
  if (turn < heard) return;
  [heard, state, outage] = [turn, fresh, failure];
  changed();
}

/** Keeping a label as it is leaves the revision alone, but takes it off the review's list. */
export function refreshAfterSaving() {
  saves++;
  return refresh();
}

/**
 * Follows something that changes with the project.
 * @template Reply
 * @param {() => string} route empty while there is nothing to ask
 * @param {(reply: Reply, askedAt: number) => void} receive
 * @returns {(anew?: boolean) => Promise<void>} asks again if the project has moved on, if the last reply was not yet
 *   fresh, or if told to start anew
 */
export function follow(route, receive) {
  let known = "", knownUntil = 0, starts = 0, busy = false;
  const question = () => `${starts} ${route()}`;
  /** @returns {Promise<void>} */
  async function update(anew = false) {
    if (anew) starts++;
    const subject = question(), askedAt = performance.now();
    const version = [subject, saves, state.revision, state.ranked, state.ranked_images, state.view].join();
    if (busy || outage || !route() || version === known && askedAt < knownUntil) return;
    busy = true;
    const reply = await get(route()).finally(() => busy = false);
    if (subject !== question()) return update();
    [known, knownUntil] = [version, reply.fresh === false || reply.drawing ? askedAt + POLL_MS / 2 : Infinity];
    receive(reply, askedAt);
  }
  return update;
}

/**
 * What to show for a computed list that has nothing in it.
 * @param {import("./protocol.js").Computed<unknown> | undefined} reply
 * @param {string} waiting
 * @param {import("./dom.js").Notice} empty
 * @returns {import("./dom.js").Notice}
 */
export function explain(reply, waiting, empty) {
  if (reply?.reason) return { title: "Not yet", text: sentence(reply.reason) };
  return reply?.fresh ? empty : { title: waiting, busy: true };
}
