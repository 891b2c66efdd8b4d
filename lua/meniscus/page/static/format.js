/** Numbers and phrases, made fit to show. */

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @param {number} count */
export const whole = (count) => Math.round(count).toLocaleString("en");

/** @param {number} share from 0 to 1 */
export const percent = (share) => `${whole(100 * share)}%`;

/**
 * @param {number} count
 * @param {string} noun whose plural ends in s
 */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} path */
export const lastPart = (path) => path.replace(/\/+$/, "").replace(/.*\//s, "") || path;

/** @param {string} phrase of the server's, which writes as for a terminal */
export const sentence = (phrase) =>
  phrase.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.…?]$/, "$&.");
