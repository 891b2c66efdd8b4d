/** Small pictures. Few load at a time, which leaves connections free for answers and for the next large image. */
import { make } from "./dom.js";
import { address } from "./pictures.js";
import { onChange, outage, pause } from "./project.js";

const AT_ONCE = 2, ATTEMPTS = 3, MOST_POSTPONED = 200;

/** @typedef {{image: HTMLImageElement, source: string, attempts: number}} Job */

/** @type {Job[]} */
const waiting = [];
/** @type {Job[]} Those that failed, or are in a view that was left. */
const postponed = [];
let loading = 0;

function advance() {
  for (let job; loading < AT_ONCE && (job = waiting.shift());) {
    if (job.image.isConnected) load(job);
    else postponed.push(job);
  }
}

/** @param {Job} job */
async function load(job) {
  const { image } = job;
  loading++;
  image.src = job.source;
  try {
    await image.decode();
    image.classList.toggle("crisp", image.clientWidth > 3 * Math.max(image.naturalWidth, image.naturalHeight));
    image.classList.add("loaded");
  } catch {
    // By then a lost connection has been noticed, and costs no more attempts.
    if (++job.attempts < ATTEMPTS) pause().then(() => postponed.push(job));
  }
  loading--;
  advance();
}

onChange(() => {
  if (outage) return;
  waiting.push(...postponed.splice(0).slice(-MOST_POSTPONED));
  advance();
});

/**
 * @param {import("./protocol.js").Item} item
 * @param {number} size the longest side, in pixels
 */
export function thumbnail(item, size) {
  const image = make("img", { class: "thumbnail", alt: "", draggable: "false" });
  waiting.push({ image, source: address(item, { size }), attempts: 0 });
  queueMicrotask(advance);
  return image;
}
