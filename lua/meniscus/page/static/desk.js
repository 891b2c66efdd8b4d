/** Asks about one image after another: for labelling, for review and for an audit. */
import { give } from "./answers.js";
import { BAD_IMAGE, presentName } from "./classes.js";
import { make, redraw, warn } from "./dom.js";
import { createFrames } from "./frames.js";
import { control, direction } from "./keys.js";
import { createLineup } from "./lineup.js";
import { onOtherTabsAnswer } from "./outbox.js";
import { createStage } from "./stage.js";

/** @typedef {import("./protocol.js").Item} Item */
/** @typedef {import("./keys.js").Command} Command */

/**
 * @typedef {object} Question
 * @property {(item: Item) => import("./dom.js").Child[]} prompt what to say above the image
 * @property {{title: string, label: (item: Item) => string | undefined}} [agree] the answer that Enter gives
 * @property {boolean} [audit] whether the answers are blind, and judge the model
 */

/** @type {import("./dom.js").Notice} */
const LOADING = { title: "Loading", busy: true };

/** @param {Item} item from a list that may be older than a renaming */
const withPresentNames = ({ label, predicted, ...item }) =>
  ({ ...item, label: label && presentName(label), predicted: predicted && presentName(predicted) });

/** @param {Question} question */
export function createDesk({ prompt, agree, audit = false }) {
  const lineup = createLineup(), stage = createStage(audit), frames = createFrames(update, audit);
  const promptWords = make("span", "row");
  let empty = LOADING;

  const onScreen = () => frames.neighbour() ?? lineup.current();

  /** All that happens between a key and the next image. */
  function draw() {
    if (!lineup.current()) lineup.advance();
    const item = onScreen();
    stage.show(item, empty);
    const words = item ? prompt(withPresentNames(item)) : [];
    redraw(promptWords, words.map((word) => word instanceof Node ? word.textContent : word), () => words);
    agreeButton.hidden = !(item && agree?.label(item));
  }

  function update() {
    draw();
    lineup.prepare();
  }

  /** @param {() => void} [change] which image's turn it is */
  function turn(change) {
    frames.close();
    change?.();
    stage.fit();
    draw();
  }

  /** @param {Item} item is shown now, and the present image after it */
  const open = (item) => turn(() => lineup.interpose(item));

  /**
   * @param {string} label for the image on the screen, and never for one that has not been seen
   * @returns {boolean} whether it was given
   */
  function answer(label) {
    const item = onScreen();
    if (!item || stage.drawing() || !(stage.visible() || stage.unreadable() && label === BAD_IMAGE)) return false;
    const asked = item === lineup.current(), allowed = asked || !audit;
    if (allowed) give({ items: [item], label, audit, restore: () => open(item) });
    else warn("That was a neighbouring frame. The audit asks about this one.");
    turn(asked ? lineup.advance : undefined);
    return allowed;
  }

  // The user is in the other tab, so the image does not change under a key, as it could for someone else's answer.
  onOtherTabsAnswer((ids) => ids.some((id) => id === lineup.current()?.id) && turn(lineup.advance));

  /** @type {Command} */
  const agreeing = {
    keys: ["enter"],
    title: agree?.title ?? "",
    run() {
      const item = onScreen(), label = item && agree?.label(withPresentNames(item));
      if (label) answer(label);
    },
  };
  /** @type {Command} */
  const stepping = {
    keys: ["right", "left"],
    title: "Neighbouring frames",
    repeats: true,
    run(key) {
      const asked = lineup.current();
      if (asked) frames.step(asked, direction(key)[0]);
    },
  };
  /** @type {Command} */
  const returning = { keys: ["escape"], title: "Back to the asked frame", run: () => turn() };
  const agreeButton = control(agreeing, agreeing.title, "");
  const promptLine = make("div", "prompt", promptWords, agreeButton);
  stage.toolbar.append(control(stepping, "Frames"));

  return {
    element: make("section", "desk",
      make("header", "bar", stage.caption, promptLine), stage.element, frames.element, ...stage.bars, stage.toolbar),
    commands: () => [...stage.commands(), ...stage.drawing() ? [] : [stepping, returning, ...agree ? [agreeing] : []]],
    answerer: () => answer,
    enter: () => lineup.overtaken() && turn(lineup.advance),
    busy: () => Boolean(lineup.current()),
    update,
    open,

    /** Forgets every image, until the next offer. */
    clear() {
      empty = LOADING;
      turn(lineup.clear);
    },

    /**
     * Replaces the images that wait. The one on the screen stays.
     * @param {Item[]} items
     * @param {number} askedAt
     * @param {import("./dom.js").Notice} [notice] for when they run out
     */
    offer(items, askedAt, notice = LOADING) {
      lineup.offer(items, askedAt);
      empty = items.length > 0 ? LOADING : notice;
      update();
    },
  };
}
