/** Shows one picture, with zoom and pan. */
import { assign, make } from "./dom.js";
import { clamp } from "./format.js";
import { ARROWS, direction, SHIFTED_ARROWS } from "./keys.js";

/** In screen pixels: the margin round a fitted image, and the least that a long thin one's short side is shown at. */
const MARGIN = 16, THINNEST = 48;

/** In screen pixels for each of the image's. A speck is not blown up to fill the screen, since its size may matter. */
const MOST_FITTED = 32, MOST_ZOOMED = 64, CRISP_FROM = 5;

/**
 * @param {(scale: number, stretched: boolean) => void} placed told of each change of scale
 */
export function createViewer(placed) {
  const canvas = make("canvas", { role: "img" });
  /** As large as the image on the screen, so that overlays can be placed in percent. */
  const plane = make("div", { class: "plane", hidden: true }, canvas);
  const element = make("div", { class: "viewer", wheel, pointerdown: grab, pointermove: drag, dblclick: fit }, plane);
  let size = [1, 1], room = [1, 1], centre = [0.5, 0.5], zoom = 1, shown = [1, 1];

  const fitted = () => Math.min(MOST_FITTED, ...size.map((side, axis) => Math.max(1, room[axis] - 2 * MARGIN) / side));

  function place() {
    const scale = fitted() * zoom, thin = Math.max(...size) > 12 * Math.min(...size);
    shown = size.map((side) => Math.max(side * scale, thin ? THINNEST : 0));
    centre = centre.map((share, axis) => {
      const half = Math.min(0.5, (room[axis] / 2 - MARGIN) / shown[axis]);
      return clamp(share, half, 1 - half);
    });
    const [left, top] = centre.map((share, axis) => `${Math.round(room[axis] / 2 - share * shown[axis])}px`);
    Object.assign(plane.style, { left, top, width: `${shown[0]}px`, height: `${shown[1]}px` });
    canvas.classList.toggle("crisp", scale >= CRISP_FROM);
    element.classList.toggle("zoomed", zoom > 1);
    placed(scale, thin && Math.min(...size) * scale < THINNEST);
  }

  /**
   * @param {number} factor
   * @param {number[]} [fixed] the point that stays, in screen pixels from the middle
   */
  function magnify(factor, fixed = [0, 0]) {
    const before = zoom;
    zoom = clamp(zoom * factor, 1, MOST_ZOOMED / fitted());
    pan(fixed.map((offset) => offset * (1 - before / zoom)));
  }

  /** @param {number[]} offsets in screen pixels */
  function pan(offsets) {
    centre = centre.map((share, axis) => share + offsets[axis] / shown[axis]);
    place();
  }

  function fit() {
    if (zoom === 1) return;
    zoom = 1;
    place();
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    event.preventDefault();
    const { x, y } = element.getBoundingClientRect();
    magnify(Math.exp(-event.deltaY / 400), [event.clientX - x - room[0] / 2, event.clientY - y - room[1] / 2]);
  }

  /** @param {PointerEvent} event */
  function grab(event) {
    element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  function drag(event) {
    if (element.hasPointerCapture(event.pointerId)) pan([-event.movementX, -event.movementY]);
  }

  new ResizeObserver(([{ contentRect }]) => {
    room = [contentRect.width, contentRect.height];
    place();
  }).observe(element);

  /**
   * @param {ImageBitmap} bitmap
   * @param {number[]} fullSize the width and height of what the bitmap may be a reduction of
   */
  function draw(bitmap, fullSize) {
    size = fullSize;
    // Setting a canvas's size, even to the same, gives it new memory and has the page laid out again.
    assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d", { alpha: false })?.drawImage(bitmap, 0, 0);
    place();
  }

  /** @type {Record<string, import("./keys.js").Command>} */
  const commands = {
    closer: { keys: ["z", "+", "="], title: "Zoom in", repeats: true, run: () => magnify(1.5) },
    farther: { keys: ["shift+z", "-"], title: "Zoom out", repeats: true, run: () => magnify(1 / 1.5) },
    fit: { keys: ["f"], title: "Fit", run: fit },
    pan: {
      keys: [...SHIFTED_ARROWS, ...ARROWS.slice(2)], shown: "Shift+arrows", title: "Pan", repeats: true,
      run: (key) => pan(direction(key).map((step) => 80 * step)),
    },
  };
  return { element, plane, canvas, commands, draw, fit };
}
