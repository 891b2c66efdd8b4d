/** One image, large, with the tools for looking at it. */
import { afterPaint, assign, button, fill, make, redraw, showNotice } from "./dom.js";
import { createEvidence } from "./evidence.js";
import { percent, whole } from "./format.js";
import { control } from "./keys.js";
import { contrastFilter, createWindowForm } from "./levels.js";
import { fetchDetail, load, look } from "./pictures.js";
import { changed, outage } from "./project.js";
import { createRegion } from "./region.js";
import { createViewer } from "./viewer.js";

/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {import("./pictures.js").Picture} Picture */
/** @typedef {import("./keys.js").Command} Command */

const DEPTHS = { u8: "", u16: " · 16-bit", float: " · float" };

/** @param {boolean} blind whether to keep back the model's evidence, and the file's name, which may hold a class */
export function createStage(blind) {
  const caption = make("p", { class: "caption", "aria-live": "polite" }), scaleText = make("span", "scale");
  const viewer = createViewer(placed), notice = make("div", "notice");
  const region = createRegion(viewer.plane, changed), evidence = createEvidence(viewer.plane);
  const windowForm = createWindowForm(changed);
  /** @type {Item | undefined} */
  let wanted;
  /** @type {import("./pictures.js").Loading | undefined} */
  let loading;
  /** @type {Picture | undefined} What is on the screen, always of the wanted image. */
  let picture;
  let reduction = 1, filtered = false;

  /**
   * @param {number} scale
   * @param {boolean} stretched
   */
  function placed(scale, stretched) {
    const words = picture && `${percent(scale)}${stretched ? ", widened" : ""}`;
    redraw(scaleText, words, () => [words]);
    if (!wanted || reduction === 1 || scale < 1.25 * reduction) return;
    const before = picture;
    reduction = 1;
    fetchDetail(wanted).then(({ bitmap, facts }) => {
      if (picture === before) viewer.draw(bitmap, [facts.width, facts.height]);
    });
  }

  /** @param {Picture} [next] */
  function draw(next) {
    const id = next?.facts.id, { classList } = viewer.canvas;
    if (id !== picture?.facts.id) {
      // Of two keys that are struck together, the second must not label the image that the first brings up.
      classList.remove("seen");
      if (id) afterPaint(() => id === picture?.facts.id && classList.add("seen"));
    }
    picture = next;
    viewer.plane.hidden = !next;
    assign(viewer.canvas, { "data-id": id, "aria-label": blind ? "The image to judge" : next?.facts.name });
    if (!next) return fill(caption);
    const { bitmap, facts } = next, [, folder, file] = /^(.*\/)?(.*)$/s.exec(facts.name) ?? [];
    const size = look.model ? [bitmap.width, bitmap.height] : [facts.width, facts.height];
    reduction = Math.min(1, bitmap.width / size[0]);
    viewer.draw(bitmap, size);
    filtered = look.contrast;
    viewer.canvas.style.filter = filtered ? contrastFilter(bitmap) : "";
    windowForm.show(facts);
    fill(caption,
      !blind && make("bdi", { class: "name", title: facts.name }, make("span", "faint", folder), file),
      make("span", "faint", `${whole(facts.width)} × ${whole(facts.height)} px${DEPTHS[facts.format]}`));
  }

  /**
   * Shows an image in this very frame if it is decoded, and else when it is. Showing the same again costs little.
   * @param {Item | undefined} item
   * @param {import("./dom.js").Notice} otherwise
   */
  function show(item, otherwise) {
    const before = loading;
    loading = item && load(item);
    if (item?.id !== wanted?.id && !loading?.picture) draw(undefined);
    wanted = item;
    // A load that fails for now is tried again at the next poll, not at once.
    if (loading !== before && !loading?.picture) loading?.done.then(() => loading?.failure?.passing || changed());
    if (loading?.picture && (loading.picture !== picture || filtered !== look.contrast)) draw(loading.picture);
    showNotice(notice, !item ? otherwise : picture ? undefined
      : loading?.failure ? { title: "This image cannot be shown", text: `${loading.failure.message} B sets it aside.` }
        : outage ? { title: "The next image will come when Meniscus is back" } : { title: "Loading", busy: true });
    region.show(picture && !look.model ? [picture.facts.width, picture.facts.height] : undefined);
    evidence.show(picture && picture === loading?.picture && look.evidence && !blind ? item : undefined);
    const pressed = [look.contrast, Boolean(look.window), look.model, region.drawing(), look.evidence];
    toggles.forEach((toggle, index) => assign(toggle, { "aria-pressed": String(pressed[index]) }));
    toolbar.hidden = !item;
  }

  /**
   * @param {Partial<typeof look>} changes
   * @param {() => void} [then] once the image is shown that way
   */
  function setLook(changes, then) {
    Object.assign(look, changes);
    changed();
    if (then) loading?.done.then(() => picture && then());
  }

  // The evidence is laid over what the model sees; the window and the region belong to the file.
  const FILE = { model: false, evidence: false };
  /** @type {Command[]} */
  const tools = [
    { keys: ["c"], title: "Contrast", run: () => setLook({ contrast: !look.contrast }) },
    { keys: ["w"], title: "Window", run: () => setLook(FILE, windowForm.toggle) },
    { keys: ["v"], title: "Model's view", run: () => setLook({ model: !look.model, evidence: false }) },
    { keys: ["r"], title: "Region", run: () => setLook(FILE, region.toggle) },
    { keys: ["e"], title: "Evidence", run: () => setLook({ model: !look.evidence, evidence: !look.evidence }) },
  ].filter(({ keys }) => !blind || !["r", "e"].includes(keys[0]));
  const toggles = tools.map((tool) => control(tool)), { closer, farther, fit } = viewer.commands;
  const [minus, plus] = [farther, closer].map(({ keys, title, run }, index) => {
    const zoom = button(index ? "+" : "−", () => run(keys[0]), "quiet square");
    assign(zoom, { "aria-label": title, title });
    return zoom;
  });
  const toolbar = make("div", { class: "bar tools", role: "group", "aria-label": "Tools" },
    minus, scaleText, plus, control(fit), make("span", "grow"), ...toggles);

  return {
    caption,
    toolbar,
    element: make("div", "stage", viewer.element, evidence.legend, notice),
    bars: [windowForm.element, region.bar],
    show,
    fit: viewer.fit,
    drawing: region.drawing,
    visible: () => viewer.canvas.classList.contains("seen"),
    unreadable: () => Boolean(loading?.failure && !loading.failure.passing),
    commands: () => [...region.drawing() ? region.commands : tools, ...Object.values(viewer.commands)],
  };
}
