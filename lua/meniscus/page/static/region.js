/** Shows the part of each image that the model sees, and lets the user draw it. */
import { post } from "./api.js";
import { fill, make } from "./dom.js";
import { clamp } from "./format.js";
import { ARROWS, control, direction, SHIFTED_ARROWS } from "./keys.js";
import { refresh, state } from "./project.js";

/** @typedef {import("./keys.js").Command} Command */

/** An arrow key moves an edge by this share of the image. */
const STEP = 0.01;

/**
 * @param {HTMLElement} plane covers the image exactly
 * @param {() => void} toggled
 */
export function createRegion(plane, toggled) {
  const outline = make("div", "outline"), readout = make("output");
  const layer = make("div", { class: "region", pointerdown: begin, pointermove: drag }, outline);
  plane.append(layer);
  /** @type {number[] | undefined} Left, top, width and height, while the user is drawing. */
  let draft;
  let size = [1, 1], anchor = [0, 0];

  function draw() {
    const region = draft ?? state.region;
    outline.hidden = !region;
    bar.hidden = !draft;
    layer.classList.toggle("drawing", Boolean(draft));
    if (!region) return;
    const [left, top, width, height] = region.map((pixels, index) => `${100 * pixels / size[index % 2]}%`);
    Object.assign(outline.style, { left, top, width, height });
    fill(readout, `${region[2]} × ${region[3]} at ${region[0]}, ${region[1]}`);
  }

  /** @param {PointerEvent} event */
  function pixelAt({ clientX, clientY }) {
    const { x, y, width, height } = layer.getBoundingClientRect();
    return [(clientX - x) / width, (clientY - y) / height].map((at, axis) => Math.round(clamp(at, 0, 1) * size[axis]));
  }

  /** @param {PointerEvent} event */
  function begin(event) {
    event.stopPropagation();
    layer.setPointerCapture(event.pointerId);
    anchor = pixelAt(event);
  }

  /** @param {PointerEvent} event */
  function drag(event) {
    if (!draft || !layer.hasPointerCapture(event.pointerId)) return;
    const point = pixelAt(event), sides = point.map((at, axis) => Math.abs(at - anchor[axis]));
    if (sides.every(Boolean)) draft = [...point.map((at, axis) => Math.min(at, anchor[axis])), ...sides];
    draw();
  }

  /** @param {string} key an arrow moves the region, and with shift its bottom right corner */
  function nudge(key) {
    direction(key).forEach((sign, axis) => {
      if (!draft) return;
      const step = sign * Math.ceil(STEP * size[axis]), [start, side] = [draft[axis], draft[axis + 2]];
      if (ARROWS.includes(key)) draft[axis] = clamp(start + step, 0, size[axis] - side);
      else draft[axis + 2] = clamp(side + step, 1, size[axis] - start);
    });
    draw();
  }

  function toggle() {
    const middle = [0.1, 0.1, 0.8, 0.8].map((share, index) => Math.floor(share * size[index % 2]) || Number(index > 1));
    draft = draft ? undefined : [...state.region ?? middle];
    draw();
    toggled();
  }

  /** @param {number[] | false} region */
  async function save(region) {
    await post("api/region", { region });
    await refresh();
    if (draft) toggle();
  }

  /** @type {Command[]} */
  const endings = [
    { keys: ["enter"], title: "Use this region", run: () => save(draft ?? false) },
    { keys: ["delete", "backspace"], title: "Whole image", run: () => save(false) },
    { keys: ["escape", "r"], title: "Cancel", run: toggle },
  ];
  /** @type {Command[]} */
  const commands = [
    { keys: ARROWS, shown: "Arrows", title: "Move the region", repeats: true, run: nudge },
    { keys: SHIFTED_ARROWS, shown: "Shift+arrows", title: "Resize it", repeats: true, run: nudge },
    ...endings,
  ];
  const bar = make("div", { class: "bar", hidden: true },
    readout, make("p", "grow faint", "Drag, or use the arrows and Shift. Every image is read again; labels stay."),
    ...endings.map((command, index) => control(command, command.title, index ? "quiet" : "primary")));

  /** @param {number[]} [fileSize] the width and height on the screen; none if that is not the whole file */
  function show(fileSize) {
    layer.hidden = !fileSize;
    size = fileSize ?? size;
    draw();
  }
  return { bar, commands, show, toggle, drawing: () => Boolean(draft) };
}
