/** Large pictures, decoded ahead of time, and how the user wants to see them. */
import { get, request } from "./api.js";
import { state } from "./project.js";

/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {{bitmap: ImageBitmap, facts: import("./protocol.js").Facts}} Picture */

/**
 * @typedef {object} Loading
 * @property {Promise<void>} done never fails
 * @property {Picture} [picture]
 * @property {import("./api.js").Failure} [failure]
 */

/** These hold from one image to the next. */
export const look = {
  contrast: false,
  model: false,
  evidence: false,
  /** @type {{format: string, black: number, white: number} | undefined} For the files of one sample format. */
  window: undefined,
};

const SCREEN_SIZE = window.innerWidth * devicePixelRatio > 1600 ? 2048 : 1280;
const LARGEST_SIZE = 8192, KEPT = 16;

/** @type {Map<string, Loading>} The most recently wanted last. */
const cache = new Map();

/**
 * @param {Item} item
 * @param {import("./protocol.js").PictureQuery} query
 */
export function address(item, query) {
  const pairs = Object.entries({ ...query, v: state.view }).map(([name, value]) => [name, String(value)]);
  return `image/${item.id}?${new URLSearchParams(pairs)}`;
}

/**
 * @param {Item} item
 * @param {number} size
 * @returns {Promise<Picture>}
 */
async function fetchPicture(item, size) {
  const { model, window: levels } = look, facts = await get(`api/item/${item.id}`);
  const windowed = levels && levels.format === facts.format && { black: levels.black, white: levels.white };
  const file = await request(address(item, model ? { size, as: "model" } : { size, ...windowed }), "blob");
  return { bitmap: await createImageBitmap(file), facts };
}

/**
 * All of a large image's pixels, for zooming in. They are too many to cache.
 * @param {Item} item
 */
export const fetchDetail = (item) => fetchPicture(item, LARGEST_SIZE);

/** @param {Item} item */
const keyOf = (item) => JSON.stringify([item.id, state.view, look.model, look.window]);

/** @param {Item} item */
export const isReady = (item) => Boolean(cache.get(keyOf(item))?.picture);

/**
 * @param {Item} item
 * @returns {Loading} already complete if the picture was asked for in time
 */
export function load(item) {
  const key = keyOf(item);
  /** @type {Loading} */
  const loading = cache.get(key) ?? {
    done: fetchPicture(item, SCREEN_SIZE).then((picture) => {
      loading.picture = picture;
    }, (failure) => {
      loading.failure = failure;
      if (failure.passing) cache.delete(key);
    }),
  };
  cache.delete(key);
  cache.set(key, loading);
  if (cache.size > KEPT) cache.delete(cache.keys().next().value);
  return loading;
}
