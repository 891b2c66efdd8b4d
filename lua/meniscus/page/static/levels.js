/** Contrast, which the browser stretches at once, and the window, which the server takes from the file's own values. */
import { field } from "./dialogs.js";
import { assign, button, make, part } from "./dom.js";
import { control, nameKey } from "./keys.js";
import { look } from "./pictures.js";

const SAMPLE_SIDE = 128, CLIPPED_SHARE = 0.002, MOST_GAIN = 16;
const sample = /** @type {CanvasRenderingContext2D} */ (
  make("canvas", { width: SAMPLE_SIDE, height: SAMPLE_SIDE }).getContext("2d", { willReadFrequently: true }));
sample.imageSmoothingEnabled = false;

/**
 * @param {ImageBitmap} bitmap
 * @returns {string} a CSS filter that spreads its levels from black to white, bar a few hot pixels
 */
export function contrastFilter(bitmap) {
  sample.drawImage(bitmap, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
  const levels = sample.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE).data.filter((_, index) => index % 4 < 3).sort();
  const [low, high] = [CLIPPED_SHARE, 1 - CLIPPED_SHARE].map((at) => levels[Math.floor(at * levels.length)] / 255);
  const gain = Math.min(MOST_GAIN, 1 / (high - low)), black = Math.max(0, (low + high - 1 / gain) / 2);
  // contrast() pivots on mid-grey, so brightness() first moves the middle of the range there.
  const contrast = 1 + 2 * gain * black;
  return `brightness(${gain / contrast}) contrast(${contrast})`;
}

/**
 * The form that sets the window.
 * @param {() => void} apply shows the image again
 */
export function createWindowForm(apply) {
  /** @type {import("./protocol.js").Facts | undefined} */
  let facts;
  const ends = ["Black", "White"].map((name, end) => {
    const slider = make("input", { type: "range", "aria-label": name });
    const number = make("input", { type: "number", step: "any" });
    slider.addEventListener("input", () => number.value = slider.value);
    for (const input of [slider, number]) input.addEventListener("change", () => move(end, input.valueAsNumber));
    return { slider, number, element: make("div", "row", field(name, number), slider) };
  });
  const element = make("div", { class: "bar window", role: "group", "aria-label": "Window", hidden: true, keydown },
    ...ends.map((end) => end.element),
    button("Its own range", () => facts && set([facts.low, facts.high]), "quiet"),
    button("Reset", () => set(), "quiet"),
    control({ keys: ["escape"], title: "Done", run: toggle }));

  /** @param {KeyboardEvent} event the page's own keys do not reach a field */
  function keydown(event) {
    if (!["escape", "w"].includes(nameKey(event))) return;
    event.stopPropagation();
    event.preventDefault();
    if (!event.repeat) toggle();
  }

  /** @param {import("./protocol.js").Facts} file */
  const present = (file) => look.window?.format === file.format ? look.window : file;

  /** @param {number[]} [levels] black and white; none for the project's own */
  function set(levels) {
    if (!facts) return;
    if (!levels) look.window = undefined;
    else if (levels[0] < levels[1]) look.window = { format: facts.format, black: levels[0], white: levels[1] };
    draw(facts);
    apply();
  }

  /**
   * @param {number} end 0 for black, 1 for white
   * @param {number} level
   */
  function move(end, level) {
    if (facts) set(end ? [present(facts).black, level] : [level, present(facts).white]);
  }

  /** @param {import("./protocol.js").Facts} file the one on the screen */
  function show(file) {
    // The same file comes again with each new window, by when the user may be typing the next.
    if (file.id === facts?.id) return;
    facts = file;
    if (!element.hidden) draw(file);
  }

  /** @param {import("./protocol.js").Facts} file */
  function draw(file) {
    const { black, white } = present(file);
    const min = Math.min(file.low, file.black, black), max = Math.max(file.high, file.white, white);
    ends.forEach(({ slider, number }, end) => {
      assign(slider, { min, max, step: file.format === "float" ? "any" : 1 });
      slider.value = number.value = String(Number((end ? white : black).toPrecision(6)));
    });
  }

  function toggle() {
    element.hidden = !element.hidden;
    if (facts) draw(facts);
    if (element.hidden) part("view").focus();
    else ends[0].number.select();
  }
  return { element, show, toggle };
}
