/** Dialogs: naming, renaming and merging classes, and the sheet of keys. */
import { post } from "./api.js";
import { orderedClasses } from "./classes.js";
import { button, fill, make } from "./dom.js";
import { counted } from "./format.js";
import { keycap } from "./keys.js";
import { refresh, state } from "./project.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * Opens a dialog, which closes when one of its actions succeeds and shows why if one fails.
 * @param {string} title
 * @param {Child[]} content
 * @param {Record<string, () => unknown>} actions by the text of their buttons; Enter runs the first
 */
function openDialog(title, content, actions) {
  const problem = make("p", { class: "problem", role: "alert" });
  const buttons = Object.keys(actions).map((value, index) =>
    make("button", { value, class: !index && "primary" }, value));
  /** @param {SubmitEvent & {submitter: HTMLButtonElement}} event */
  async function submit(event) {
    event.preventDefault();
    try {
      await actions[event.submitter.value]();
      close();
    } catch (error) {
      fill(problem, /** @type {Error} */ (error).message);
    }
  }
  const close = () => dialog.close();
  /** @type {HTMLDialogElement} */
  const dialog = make("dialog", { "aria-label": title, close: () => dialog.remove() },
    make("form", { submit }, make("h2", {}, title), ...content, problem,
      make("footer", {}, ...buttons, button(buttons.length > 0 ? "Cancel" : "Close", close, "quiet"))));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} label
 * @param {HTMLElement} input
 */
export const field = (label, input) => make("label", "field", make("span", {}, label), input);

const nameInput = () => make("input", { required: true, maxlength: 200, pattern: ".*\\S.*", autocomplete: "off" });

const classOptions = () => orderedClasses().map(({ name }) => make("option", { value: name }, name));

/**
 * @param {string} route
 * @param {object} body
 */
const changeClasses = (route, body) => post(`api/class/${route}`, body).then(refresh);

/**
 * Asks for a class by name, new or not.
 * @param {string} subject what gets the label, such as "this image"
 * @param {(label: string) => boolean} answer says whether there was anything to label
 */
export function nameClass(subject, answer) {
  const name = nameInput();
  name.setAttribute("list", "known-classes");
  const add = () => changeClasses("add", { name: name.value.trim() });
  openDialog("Name a class", [
    field("New or existing class", name),
    make("datalist", { id: "known-classes" }, ...classOptions()),
  ], {
    [`Label ${subject}`]: () => answer(name.value.trim()) || add(),
    "Only add it": add,
  });
}

/**
 * Renames a class or merges it into another.
 * @param {string} [chosen]
 */
export function editClass(chosen = orderedClasses()[0]?.name) {
  const name = nameInput(), effect = make("p", "faint");
  const from = make("select", { change: choose }, ...classOptions());
  const into = make("select", { change: describe }, make("option", { value: "" }, "Keep it apart"), ...classOptions());
  function choose() {
    [name.value, into.value] = [from.value, ""];
    for (const option of into.options) option.disabled = option.value === from.value;
    describe();
  }
  function describe() {
    const labels = counted(state.classes.find((each) => each.name === from.value)?.labels ?? 0, "label");
    name.disabled = Boolean(into.value);
    fill(effect, into.value ? `Its ${labels} will become “${into.value}”. A merge cannot be undone.`
      : `It keeps its key and its ${labels}.`);
  }
  from.value = chosen;
  choose();
  const fields = [field("Class", from), field("Name", name), field("Merge into", into)];
  openDialog("Rename or merge a class", [...fields, effect], {
    Apply: () => into.value ? changeClasses("merge", { from: from.value, into: into.value })
      : changeClasses("rename", { from: from.value, to: name.value.trim() }),
  });
}

/** @param {Record<string, import("./keys.js").Command[]>} groups by heading */
export function showKeys(groups) {
  const lists = Object.entries(groups).filter(([, commands]) => commands.length > 0).map(([heading, commands]) =>
    make("section", {}, make("h3", {}, heading), make("dl", {}, ...commands.flatMap(({ keys, title, shown }) => [
      make("dt", {}, title),
      make("dd", {}, ...(shown ? [shown] : keys.slice(0, 2)).map(keycap)),
    ]))));
  openDialog("Keys", [make("div", "key-sheet", ...lists)], {}).classList.add("wide");
}
