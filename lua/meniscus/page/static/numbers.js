/** Numbers, for reckoning and for reading. */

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
