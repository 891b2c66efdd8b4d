/** A map of the pool, on which alike images lie close. Pointing at a dot shows its image. */
import { classTag, paint } from "./classes.js";
import { assign, fill, make, showNotice } from "./dom.js";
import { percent } from "./format.js";
import { ARROWS, direction } from "./keys.js";
import { explain, follow } from "./project.js";
import { thumbnail } from "./thumbnails.js";

/** @typedef {import("./protocol.js").PoolMap["items"][0]} Point */
/** @typedef {import("./protocol.js").Computed<import("./protocol.js").PoolMap>} Reply */

const SVG = "http://www.w3.org/2000/svg";

/** How near the pointer must be to a dot, in pixels, and how far an arrow key goes at least, as a share of the map. */
const REACH = 24, STRIDE = 0.02;

/**
 * @param {Point} point
 * @param {string} look
 */
function dot({ x, y, label, predicted }, look) {
  const circle = paint(document.createElementNS(SVG, "circle"), label ?? predicted);
  assign(circle, { cx: `${100 * x}%`, cy: `${100 * y}%`, r: { guessed: 3, labelled: 5 }[look] ?? 9, class: look });
  return circle;
}

/** @param {(item: Point) => void} open */
export function createMap(open) {
  const [dots, cursor] = [0, 1].map(() => document.createElementNS(SVG, "svg"));
  const preview = make("figure", { class: "preview", hidden: true, "aria-live": "polite" });
  const plot = make("div", "plot", dots, cursor, preview), notice = make("div", "notice");
  const listeners = { pointermove: hover, pointerleave: () => select(), click };
  const element = make("div", { class: "stage map", ...listeners }, plot, notice);
  assign(dots, { role: "img", "aria-label": "Map of the pool. The arrow keys move between its images." });
  /** @type {Point[]} */
  let points = [];
  /** @type {Point | undefined} */
  let selected;

  /** @param {(point: Point) => number} distance */
  const nearest = (distance) =>
    points.reduce((best, point) => distance(point) < distance(best) ? point : best, points[0]);

  /** @param {Point} [point] */
  function select(point) {
    if (point === selected) return;
    selected = point;
    preview.hidden = !point;
    element.classList.toggle("pointing", Boolean(point));
    fill(cursor, point && dot(point, "cursor"));
    if (!point) return;
    const { x, y, name, label, predicted, confidence = 0 } = point, shown = label ?? predicted;
    fill(preview, thumbnail(point, 320), make("figcaption", {}, make("bdi", "name faint", name),
      shown && make("span", "row", classTag(shown), make("span", "faint", label ? "labelled" : percent(confidence)))));
    const translate = [x, y].map((at) => at > 0.5 ? "calc(-100% - 14px)" : "14px").join(" ");
    Object.assign(preview.style, { left: `${100 * x}%`, top: `${100 * y}%`, translate });
  }

  /** @param {MouseEvent} event */
  function hover({ clientX, clientY }) {
    const box = plot.getBoundingClientRect();
    /** @param {Point} point */
    const distance = ({ x, y }) => Math.hypot(box.x + x * box.width - clientX, box.y + y * box.height - clientY);
    const point = nearest(distance);
    select(point && distance(point) < REACH ? point : undefined);
  }

  /** @param {MouseEvent} event */
  function click(event) {
    hover(event);
    if (selected) open(selected);
  }

  /** @param {string} key goes to the nearest dot in that direction */
  function move(key) {
    const [right, down] = direction(key), from = selected ?? { x: 0.5, y: 0.5 };
    /** @param {Point} point */
    function detour({ x, y }) {
      const along = (x - from.x) * right + (y - from.y) * down, across = (x - from.x) * down + (y - from.y) * right;
      return along > 0 ? Math.abs(along - STRIDE) + 2 * Math.abs(across) : Infinity;
    }
    const point = nearest(detour);
    if (point && detour(point) < Infinity) select(point);
  }

  showNotice(notice, { title: "Drawing the map", busy: true });
  const update = follow(() => "api/map", (/** @type {Reply} */ reply) => {
    points = reply.value?.items ?? [];
    showNotice(notice, points.length > 0 ? undefined : explain(reply, "Drawing the map", { title: "Nothing to map" }));
    fill(dots, ...points.filter(({ label }) => !label).map((point) => dot(point, "guessed")),
      ...points.filter(({ label }) => label).map((point) => dot(point, "labelled")));
    select(points.find(({ id }) => id === selected?.id));
  });

  /** @type {import("./keys.js").Command[]} */
  const commands = [
    { keys: ARROWS, shown: "Arrows", title: "Move on the map", repeats: true, run: move },
    { keys: ["enter"], title: "Label this image", run: () => selected && open(selected) },
  ];
  return { element, commands, update };
}
