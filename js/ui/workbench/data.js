// Step 1: what was read from the file, and the ways to correct it.
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { count } from "../format.js";
import { createStages } from "../stages.js";
import { button, disclosure, field, table } from "../widgets.js";
import { columnTable, suspectNotices } from "./columns.js";
import { menuField, problemNotice, textBox } from "./controls.js";
import { saveButton } from "./download.js";
import { withoutColumns } from "./recipe.js";
import { region } from "./region.js";
import { reshapePanel } from "./reshape.js";

/** @import { Bench } from "./bench.js" */
/** @import { Choice } from "./controls.js" */
/** @import { ReadOptions } from "./types.js" */

/** @type {Record<string, Choice[]>} */
const CHOICES = {
  separator: [
    [",", "Comma"],
    [";", "Semicolon"],
    ["\t", "Tab"],
    [" ", "Spaces"],
    ["|", "Bar"],
  ],
  decimal: [
    [".", "Point: 1.5"],
    [",", "Comma: 1,5"],
  ],
  dates: [
    ["dmy", "Day first"],
    ["mdy", "Month first"],
    ["ymd", "Year first"],
  ],
  header: [
    ["true", "Holds the names"],
    ["false", "Is data"],
  ],
};

/** @param {Bench} bench @param {() => void} chooseOther */
export function dataSection(bench, chooseOther) {
  const progress = createStages([{ name: "read", label: "Read", doing: "Reading the columns" }]);
  const reshape = reshapePanel(bench);
  const save = saveButton(bench, "Save", "quiet");
  const summary = region(() => summaryOf(bench));
  const problems = region(() =>
    bench.readError && bench.preview ? problemNotice(bench.readError, bench) : null,
  );
  const suspects = suspectNotices(bench);
  const columns = columnTable(bench);
  const rows = region(() => firstRows(bench));
  const options = region(() => readingOptions(bench));
  const shownIfRead = h(
    "div",
    { class: "stack" },
    columns.element,
    trajectories(bench),
    disclosure("First rows", rows.element),
  );
  const optionsBox = disclosure("Reading options", options.element);

  bench.on("progress", progress.update);
  bench.on("data", () => {
    const { reading, preview, readError } = bench;
    progress.rest(reading ? "Reading the file" : "");
    progress.element.classList.toggle("visually-hidden", !reading || Boolean(preview));
    shownIfRead.hidden = !preview;
    optionsBox.hidden = !preview && !readError;
    save.hidden = !preview;
    element.ariaBusy = String(reading);
    if (!reading || !preview)
      for (const part of [summary, problems, suspects, columns, rows, options]) part.renew();
  });
  const element = h(
    "section",
    { class: "step stack", "aria-label": "Data", tabindex: -1 },
    h(
      "div",
      { class: "row spread" },
      h("h2", null, "1. Data"),
      h("div", { class: "row" }, save, button("Open other data", chooseOther, "quiet")),
    ),
    summary.element,
    progress.element,
    problems.element,
    suspects.element,
    reshape.prompt,
    shownIfRead,
    reshape.element,
    optionsBox,
  );
  return element;
}

/** @param {Bench} bench */
function summaryOf(bench) {
  const { source, preview } = bench;
  const size =
    preview && ` ${count(preview.n_rows)} rows, ${count(preview.columns.length)} columns`;
  const sheets = preview?.layout.sheets ?? [];
  /** @param {string} sheet */
  const choose = (sheet) => bench.reread({ options: { sheet }, reshape: null }, { guess: true });
  const sheet = source?.options.sheet ?? preview?.layout.sheet;
  return [
    h(
      "p",
      { class: "file" },
      h("strong", null, source?.file.name),
      h("span", { class: "muted" }, size),
    ),
    sheets.length > 1 &&
      menuField(
        "Sheet",
        sheets.map((name) => [name, name]),
        sheet,
        choose,
      ),
    preview?.notes.length
      ? h(
          "ul",
          { class: "notes hint" },
          preview.notes.map((note) => h("li", null, note)),
        )
      : null,
  ];
}

/** @param {Bench} bench */
function trajectories(bench) {
  const element = h("figure", { hidden: true });
  let drawn = "";
  bench.on("model", () => {
    const picture = bench.plan?.picture;
    element.hidden = !picture;
    if (!picture || drawn === JSON.stringify(picture)) return;
    drawn = JSON.stringify(picture);
    fill(element, chart(pictureDrawing(picture)).element, h("figcaption", null, picture.title));
  });
  return element;
}

/** @param {Bench} bench */
const firstRows = ({ preview }) =>
  preview && table("First rows", preview.first_rows[0], preview.first_rows.slice(1));

/** @param {Bench} bench */
function readingOptions(bench) {
  const options = () => bench.source?.options ?? {};
  /** @param {ReadOptions} changes */
  const set = (changes) => bench.reread({ options: { ...options(), ...changes } });
  /** For options that change which columns there are. @param {ReadOptions} changes */
  const restart = (changes) =>
    bench.reread(
      { options: { ...withoutColumns(options()), ...changes }, reshape: null },
      { guess: true },
    );
  /** @param {string} label @param {keyof ReadOptions} name @param {(value: string | undefined) => void} apply */
  const choice = (label, name, apply) =>
    menuField(label, [["", "Automatic"], ...CHOICES[name]], String(options()[name] ?? ""), (v) =>
      apply(v || undefined),
    );
  /** @param {string} label @param {"skip" | "skip_last"} name @param {typeof set} apply */
  const lines = (label, name, apply) => {
    const enter = (/** @type {string} */ text) =>
      apply({ [name]: text ? Number(text) : undefined });
    return field(
      label,
      textBox(label, options()[name] ?? "", enter, {
        type: "number",
        min: 0,
        placeholder: "Automatic",
      }),
    );
  };
  const reset = () => bench.reread({ options: {}, reshape: null }, { guess: true });
  return [
    h(
      "div",
      { class: "fields" },
      !bench.preview?.layout.sheet &&
        choice("Separator", "separator", (separator) => restart({ separator })),
      choice("First row", "header", (text) =>
        restart({ header: text ? text === "true" : undefined }),
      ),
      choice("Decimal mark", "decimal", (decimal) => set({ decimal })),
      choice("Dates", "dates", (dates) => set({ dates })),
      lines("Lines above the table", "skip", restart),
      lines("Rows below the table", "skip_last", set),
    ),
    h("div", null, button("Undo all changes to the data", reset, "quiet")),
  ];
}
