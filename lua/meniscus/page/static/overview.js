/** The view of the whole: the map, the counts, and whether to go on. */
import { classTag, orderedClasses, paint, weakness } from "./classes.js";
import { button, make, redraw } from "./dom.js";
import { counted, whole } from "./format.js";
import { desk } from "./label.js";
import { createMap } from "./map.js";
import { go } from "./navigation.js";
import { state } from "./project.js";

const map = createMap((item) => {
  go("label");
  desk.open(item);
});
const figures = make("aside", { class: "side figures", "aria-label": "Progress", tabindex: 0 });

/** @returns {{title: string, advice: string, enough: boolean}} whether to go on labelling */
export function verdict() {
  if (!state.outlook) return { title: "Getting ready", advice: "You can label in the meantime.", enough: false };
  const { outlook: { enough, advice }, audit } = state;
  if (audit?.stale !== false || audit.answered < audit.asked) {
    return { title: enough ? "You can stop" : "Keep labelling", advice, enough };
  }
  const next = enough ? "The result and the downloads are under Sign-off." : advice;
  return { title: "Audited", advice: `A new label would put the audit out of date. ${next}`, enough };
}

/**
 * @param {import("./protocol.js").Class} counts
 * @param {number} most
 */
function classBar({ name, labels }, most) {
  const bar = paint(make("span", "filled"), name);
  bar.style.width = `${100 * labels / most}%`;
  return make("li", {},
    make("span", "row", classTag(name), make("span", "count", whole(labels))),
    make("span", "track", bar),
    weakness(name) && make("span", "weakness", `Weak: ${weakness(name)}`));
}

function drawFigures() {
  const { title, advice, enough } = verdict(), classes = orderedClasses();
  const most = Math.max(1, ...classes.map(({ labels }) => labels));
  const totals = {
    Images: state.images, Labelled: state.labelled, "Can't tell": state.cant_tell, "Bad images": state.bad_images,
  };
  return [
    make("section", enough ? "verdict-card good" : "verdict-card", make("h2", {}, title), make("p", {}, advice),
      enough && button("Go on to sign it off", () => go("sign-off"))),
    make("dl", "totals", ...Object.entries(totals).map(([name, count]) =>
      make("div", {}, make("dt", {}, name), make("dd", {}, whole(count))))),
    state.encoded < state.images && make("p", "faint",
      `The model knows ${counted(state.encoded, "image")} so far. The rest are being read while you label.`),
    classes.length > 0 && make("section", {}, make("h3", {}, "Labels by class"),
      make("ul", "class-bars", ...classes.map((each) => classBar(each, most)))),
  ];
}

/** @type {import("./navigation.js").View} */
export const overviewView = {
  name: "overview",
  title: "Overview",
  key: "shift+o",
  element: make("div", "split",
    make("section", "desk", map.element, make("footer", "bar faint",
      make("span", "sample labelled", "Labelled"), make("span", "sample", "Model's guess"), make("span", "grow"),
      "Alike images lie close. Click one, or use the arrows and Enter, to label it.")),
    figures),
  commands: () => map.commands,
  answerer: () => undefined,
  update() {
    redraw(figures, state, drawFigures);
    map.update();
  },
};
