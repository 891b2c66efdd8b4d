/** Shows where in an image the evidence for its predicted class lies. */
import { classTag } from "./classes.js";
import { make, redraw } from "./dom.js";
import { sentence } from "./format.js";
import { follow } from "./project.js";

/** @typedef {import("./protocol.js").Computed<import("./protocol.js").Evidence>} Reply */

/** Amber alone is lost on a bright micrograph, so the rest is dimmed. Neither is opaque: the image stays visible. */
const TINT = [255, 150, 0], OPACITY = 120;

/** @param {HTMLElement} plane covers the image exactly */
export function createEvidence(plane) {
  const canvas = make("canvas", { class: "heat", hidden: true });
  const legend = make("p", { class: "legend", role: "status", hidden: true });
  plane.append(canvas);
  let id = "";
  /** @type {Reply["value"]} */
  let painted;
  /** @type {Map<string, Reply>} The latest reply, by its image. */
  let replies = new Map();

  const update = follow(() => id && `api/evidence/${id}`, (/** @type {Reply} */ reply) => {
    replies = new Map([[id, reply]]);
    draw();
  });

  function draw() {
    const { value, reason } = replies.get(id) ?? {};
    canvas.hidden = !value;
    legend.hidden = !id;
    const clear = value?.heat.some((row) => row.includes(1));
    redraw(legend, [value?.class, clear, reason], () => value
      ? [make("span", "ramp"), clear ? "Evidence for" : "Faint or scattered evidence for", classTag(value.class)]
      : [sentence(reason ?? "finding the evidence…")]);
    if (!value || value === painted) return;
    painted = value;
    [canvas.width, canvas.height] = [value.heat[0].length, value.heat.length];
    const pixels = value.heat.flat().flatMap((heat) => [...TINT.map((level) => level * heat), OPACITY]);
    canvas.getContext("2d")?.putImageData(new ImageData(Uint8ClampedArray.from(pixels), canvas.width), 0, 0);
  }

  /** @param {import("./protocol.js").Item} [item] none hides the evidence */
  function show(item) {
    id = item?.id ?? "";
    draw();
    update();
  }
  return { legend, show };
}
