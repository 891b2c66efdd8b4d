/** What to take to the line: the model, the record and the labels as downloads, and the commands that come next. */
import { get, post, request } from "./api.js";
import { button, fill, make, redraw, saveFile } from "./dom.js";
import { sentence } from "./format.js";
import { control } from "./keys.js";
import { untilSaved } from "./outbox.js";
import { pause, poolName, state } from "./project.js";

/** The words of the pool's name, which no browser will alter and no shell needs quoted. */
const stem = () => poolName().match(/[\p{L}\p{M}\p{N}_]+/gu)?.join("-") ?? "pool";

/**
 * @param {string} kind
 * @param {(words: string) => void} tell what it is waiting for
 * @returns {Promise<Blob>} as of every answer given so far
 */
async function fetchFile(kind, tell) {
  tell("Preparing…");
  await untilSaved();
  /** @type {import("./protocol.js").Errand} */
  let errand = await post("api/download", { kind });
  for (; errand.busy; errand = await get(`api/download?kind=${kind}`)) {
    if (errand.reason) tell(sentence(errand.reason));
    await pause();
  }
  if (errand.reason) throw new Error(sentence(errand.reason));
  return request(`download?kind=${kind}`, "blob");
}

/** @param {{kind: string, extension: string, key: string, title: string, purpose: string}} file */
function createDownload({ kind, extension, key, title, purpose }) {
  const note = make("span", { role: "status" }, make("span", "faint", purpose));
  const tell = (/** @type {string} */ words, look = "faint") => fill(note, make("span", look, words));
  let busy = false;
  async function run() {
    if (busy) return;
    busy = true;
    try {
      const name = `${stem()}-${kind}.${extension}`;
      saveFile(await fetchFile(kind, tell), name);
      tell(`Downloaded as ${name}`);
    } catch (error) {
      tell(/** @type {Error} */ (error).message, "problem");
    }
    busy = false;
  }
  const command = { keys: [key], title: `Download the ${title.toLowerCase()}`, run };
  return { command, element: make("div", "download", control(command, title, ""), note) };
}

const downloads = [
  { kind: "record", extension: "html", key: "r", title: "Quality record", purpose: "One page, to print and sign" },
  { kind: "model", extension: "safetensors", key: "m", title: "Model", purpose: "One file, for the line's computer" },
  { kind: "labels", extension: "csv", key: "c", title: "Labels", purpose: "A table, for a spreadsheet" },
].map(createDownload);

/**
 * @param {string} purpose
 * @param {string} line
 */
function commandLine(purpose, line) {
  const copy = button("Copy", () => navigator.clipboard.writeText(line).then(() => fill(copy, "Copied")), "quiet");
  const code = make("code", {}, ...line.split(/(?<= )/).map((word) => make("span", {}, word)));
  return make("div", "field", make("span", {}, purpose), make("div", "command", code, copy));
}

const files = make("section", "card", make("h2", {}, "Download"), ...downloads.map(({ element }) => element));
const next = make("section", "card");

export const takeaway = {
  element: make("div", {}, files, next),
  commands: downloads.map(({ command }) => command),
  update: () => redraw(next, state.arguments, () => [
    make("h2", {}, "Then, in a terminal"),
    commandLine("Classify images as a camera writes them",
      `meniscus predict ${stem()}-model.safetensors camera/ --watch`),
    commandLine("Audit another day's images on this page, which is the stricter test",
      `meniscus label ${state.arguments} --audit tomorrow/`),
  ]),
};
