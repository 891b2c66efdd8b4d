/** Shows where in an image the evidence for its predicted class lies. */
import { classTag } from "./classes.js";
import { make, redraw } from "./dom.js";
import { sentence } from "./format.js";
import { follow } from "./project.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Evidence>} Reply */

/** Amber stands out on grey and on most photographs. It is never opaque, so the evidence itself stays visible. */
const TINT = [255, 150, 0], MOST_OPACITY = 150;

/** @param {HTMLElement} plane covers the image exactly */
export function createEvidence(plane) {
  const canvas = make("canvas", { class: "heat", hidden: true });
  const legend = make("p", { class: "legend", role: "status", hidden: true });
  plane.append(canvas);
  let id = "";
  /** @type {Map<string, Reply>} The latest reply, by its image. */
  let replies = new Map();

  const update = follow(() => `api/evidence/${id}`, (/** @type {Reply} */ reply) => {
    replies = new Map([[id, reply]]);
    draw();
  });

  function draw() {
    const { value, reason } = replies.get(id) ?? {};
    canvas.hidden = !value;
    legend.hidden = !id;
    const clear = value?.heat.some((row) => row.includes(1));
    redraw(legend, [value?.class, clear, reason], () => value
      ? [make("span", "ramp"), clear ? "Evidence for" : "No one place speaks clearly for", classTag(value.class)]
      : [sentence(reason ?? "finding the evidence…")]);
    if (!value) return;
    [canvas.width, canvas.height] = [value.heat[0].length, value.heat.length];
    const pixels = Uint8ClampedArray.from(value.heat.flat().flatMap((heat) => [...TINT, heat * MOST_OPACITY]));
    canvas.getContext("2d")?.putImageData(new ImageData(pixels, canvas.width), 0, 0);
  }

  /** @param {import("./protocol.js").Item} [item] none hides the evidence */
  function show(item) {
    id = item?.id ?? "";
    draw();
    if (item) update();
  }
  return { legend, show };
}
