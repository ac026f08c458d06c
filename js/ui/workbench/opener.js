// The ways in: a chosen, dropped or pasted table, an example, a link or a saved analysis.
import { MAX_FILE_BYTES } from "#manifest";
import { exampleFile } from "../../engine/assets.js";
import { fill, h } from "../dom.js";
import { button, errorNotice, field } from "../widgets.js";
import { problemNotice } from "./controls.js";
import { EXAMPLES, PASTED } from "./defaults.js";
import { isLink, readLink, readSaved } from "./stored.js";

/** @import { Bench } from "./bench.js" */
/** @import { Link } from "./stored.js" */

const LOSE_WORK = "Your results have not been saved. Open other data and lose them?";

/** @param {Bench} bench @param {HTMLElement} page where files can be dropped and tables pasted */
export function createOpener(bench, page) {
  const message = h("div", { class: "stack" });
  /** A link's settings, waiting for their data. @type {Link | null} */
  let link = null;
  let attempt = 0;

  /** @param {() => Promise<Parameters<Bench["open"]>>} load */
  async function open(load) {
    const mine = ++attempt;
    try {
      const loaded = await load();
      const hasResults = bench.unsaved && bench.runs.length > 0;
      if (mine !== attempt || (hasResults && !confirm(LOSE_WORK))) return;
      link = null;
      fill(message);
      choices.hidden = true;
      element.classList.add("in-use");
      bench.open(...loaded);
    } catch (error) {
      if (mine === attempt)
        fill(
          message,
          errorNotice(error, () => open(load)),
        );
    }
  }

  /** @param {File | undefined} file */
  const openFile = (file) =>
    file && open(async () => (await readSaved(file)) ?? [await copyOf(file), link ?? {}]);

  /** @param {string} text */
  const openText = (text) => openFile(new File([text], PASTED));

  /** @param {string} name @param {Partial<Link>} start */
  const openExample = (name, start) =>
    open(async () => [await exampleFile(`${name}.csv`), { ...start, example: name }]);

  function followLink() {
    if (!isLink(location.hash)) return;
    try {
      link = readLink(location.hash);
    } catch (error) {
      fill(message, errorNotice(error, followLink));
      return;
    }
    if (link.example) {
      openExample(link.example, link);
    } else {
      const model = link.settings.residual ?? link.settings.formula;
      const words = ["This link holds settings for ", h("code", null, model), ", but no data."];
      fill(
        message,
        h("p", { class: "notice" }, h("span", null, words, " Open the file to go on.")),
      );
      choices.hidden = false;
    }
  }

  const choices = h(
    "div",
    { class: "stack loose" },
    dropZone(openFile, openText),
    exampleCards(({ name, settings }) => openExample(name, { settings })),
  );
  const lede =
    "Bring a spreadsheet, pick your variables, and leave with a report. Your data never leaves this device.";
  const title = h(
    "div",
    { class: "stack title" },
    h("h1", null, "Check your own model"),
    h("p", { class: "lede" }, lede),
  );
  const element = h("div", { class: "opener stack loose" }, title, message, choices);

  bench.on("data", () => {
    if (bench.reading) return;
    const unreadable = bench.readError && !bench.preview;
    fill(message, unreadable ? problemNotice(bench.readError, bench) : null);
    choices.hidden = !unreadable;
  });
  listenForData(page, openFile, openText);
  addEventListener("hashchange", followLink);
  followLink();
  return {
    element,
    reveal() {
      choices.hidden = !choices.hidden;
      choices.querySelector("input")?.focus();
    },
  };
}

/** The analysis can then be saved even after the file on disk has changed. @param {File} file */
const copyOf = (file) =>
  file.size > MAX_FILE_BYTES
    ? file
    : file.arrayBuffer().then(
        (bytes) => new File([bytes], file.name),
        () => file,
      );

/** @param {(file: File | undefined) => void} openFile @param {(text: string) => void} openText */
function dropZone(openFile, openText) {
  const input = h("input", { type: "file", class: "visually-hidden" });
  input.addEventListener("change", () => {
    openFile(input.files?.[0]);
    input.value = ""; // So that the same file, once corrected, can be chosen again.
  });
  const box = h("textarea", { rows: 5, spellcheck: "false", autocomplete: "off" });
  const pasting = h(
    "div",
    { class: "pasting stack", hidden: true },
    field("Copy the cells in your spreadsheet, with their headings, and paste them here", box),
    h(
      "div",
      null,
      button("Use this table", () => openText(box.value), "primary"),
    ),
  );
  const paste = button("Paste a table", () => {
    pasting.hidden = false;
    box.focus();
  });
  return h(
    "div",
    { class: "drop stack" },
    h("h2", null, "Drop a file here"),
    h(
      "p",
      { class: "muted" },
      "Excel, OpenDocument, CSV or text; long or wide; or an analysis that you saved.",
    ),
    h(
      "div",
      { class: "row" },
      h("label", { class: "button primary" }, input, "Choose a file"),
      paste,
    ),
    pasting,
  );
}

/** @param {(example: (typeof EXAMPLES)[number]) => void} onChoose */
function exampleCards(onChoose) {
  const cards = EXAMPLES.map((example) =>
    h(
      "button",
      { type: "button", class: "example", onclick: () => onChoose(example) },
      h("strong", null, example.name),
      " ",
      h("span", { class: "hint" }, example.about),
    ),
  );
  const list = h("div", { class: "columns" }, cards);
  return h("div", { class: "stack" }, h("h2", null, "Or try an example"), list);
}

/** @param {HTMLElement} page @param {(file: File | undefined) => void} openFile @param {(text: string) => void} openText */
function listenForData(page, openFile, openText) {
  // On the window, because a file dropped beside the target would replace the page.
  const isOurs = (/** @type {DragEvent} */ { dataTransfer }) =>
    page.checkVisibility() && dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    page.classList.add("dragging");
  });
  addEventListener("dragleave", () => page.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    page.classList.remove("dragging");
    openFile(event.dataTransfer?.files[0]);
  });
  addEventListener("paste", ({ target, clipboardData }) => {
    const inField =
      target instanceof Element && target.matches("textarea, [type=text], [type=number]");
    const text = clipboardData?.getData("text/plain") ?? "";
    if (!inField && page.checkVisibility() && text.trim().includes("\n")) openText(text);
  });
}
