// Wide to long: pick the repeated columns, confirm their times, see the result.
import { h } from "../dom.js";
import { button, disclosure, field } from "../widgets.js";
import { chips, menuField, textBox } from "./controls.js";
import { region } from "./region.js";

/** @import { Bench } from "./bench.js" */
/** @import { Choice } from "./controls.js" */
/** @import { Column, Reshape } from "./types.js" */

/**
 * The form's contents until they are applied. Times are those of the first measure's columns.
 * @typedef {{measures: {name: string, columns: string[]}[], times: Map<string, string>, time: string, id: string}} Draft
 */

/** @param {Reshape | null | undefined} reshape @param {Column[]} [read] @returns {Draft} */
function draftOf(reshape, read = []) {
  const entries = Object.entries(reshape?.columns ?? { value: [] });
  const measures = entries.map(([name, columns]) => ({ name, columns }));
  const times = new Map(read.map(({ name, time }) => [name, time]));
  measures[0].columns.forEach((name, index) => times.set(name, String(reshape?.times[index])));
  return { measures, times, time: reshape?.time ?? "time", id: reshape?.id ?? "" };
}

/** @param {Draft} draft @param {string[]} before @param {string[]} after @returns {Draft} */
function renamed({ measures, times, time, id }, before, after) {
  const now = (/** @type {string} */ name) => after[before.indexOf(name)] ?? name;
  return {
    measures: measures.map(({ name, columns }) => ({ name, columns: columns.map(now) })),
    times: new Map([...times].map(([name, value]) => [now(name), value])),
    time,
    id: now(id),
  };
}

/** @param {Bench} bench */
export function reshapePanel(bench) {
  let draft = draftOf(null);
  /** @type {{key: string, file?: File, names: string[]}} */
  let drafted = { key: "", names: [] };
  const names = () => bench.preview?.read.map(({ name }) => name) ?? [];

  function apply() {
    const { measures, times, time, id } = draft;
    const columns = Object.fromEntries(measures.map((m) => [m.name, m.columns]));
    const entered = measures[0].columns.map((name, index) => times.get(name) || `${index + 1}`);
    bench.reread({ reshape: { columns, times: entered, time, id: id || null } }, { guess: true });
    element.open = false;
    prompt.element.focus();
  }

  const form = region(() => draftForm(draft, names(), form.update, apply));
  const element = disclosure("Wide to long", form.element);
  const undo = () => bench.reread({ reshape: null }, { guess: true });
  const review = () => {
    element.open = true;
    element.scrollIntoView({ block: "nearest" });
    form.element.focus({ preventScroll: true });
  };

  const prompt = region(() => {
    const { reshape } = bench.source ?? {};
    const wide = bench.preview?.wide;
    if (reshape) {
      const text = h("p", { class: "hint" }, `Made long: ${described(reshape)}.`);
      return h(
        "div",
        { class: "row" },
        text,
        button("Change", review, "quiet"),
        button("Undo", undo, "quiet"),
      );
    }
    if (!wide && bench.preview?.clustered === false && !bench.settings.formula) {
      const text =
        "No column seems to say whose each row is. Is there one row for each person, with a column for each time?";
      return h(
        "div",
        { class: "notice" },
        h("p", null, text),
        h("div", null, button("Choose the repeated columns", review)),
      );
    }
    return (
      wide &&
      !bench.settings.formula &&
      h(
        "div",
        { class: "notice" },
        h(
          "p",
          null,
          `This looks like wide data: ${described(wide)}. The model needs one row for each time.`,
        ),
        h(
          "div",
          { class: "row" },
          button("Make it long", apply, "primary"),
          button("Change columns or times", review),
        ),
      )
    );
  });

  bench.on("data", () => {
    element.hidden = !bench.preview;
    if (bench.reading && bench.preview) return;
    const { source, preview } = bench;
    const start = source?.reshape ?? preview?.wide;
    // Columns go by position, so that renaming one does not clear the form.
    const positions = Object.values(start?.columns ?? {}).map((list) =>
      list.map((name) => names().indexOf(name)),
    );
    const key = JSON.stringify([preview?.layout, names().length, positions, start?.times]);
    const same = key === drafted.key && source?.file === drafted.file;
    draft = same ? renamed(draft, drafted.names, names()) : draftOf(start, preview?.read);
    drafted = { key, file: source?.file, names: names() };
    if (bench.readError && bench.source?.reshape) element.open = true;
    form.renew();
    prompt.update();
  });
  bench.on("model", prompt.update);
  return { element, prompt: prompt.element };
}

/** @param {Reshape} reshape */
function described({ columns, times }) {
  const spans = Object.values(columns).map((names) => `${names[0]} to ${names.at(-1)}`);
  const listed = times.length > 12 ? [...times.slice(0, 4), "…", times.at(-1)] : times;
  return `${spans.join(" and ")}, at times ${listed.join(", ")}`;
}

/** @param {Draft} draft @param {string[]} names @param {() => void} redraw @param {() => void} apply */
function draftForm(draft, names, redraw, apply) {
  const { measures, times } = draft;
  /** @param {string[]} list @returns {Choice[]} */
  const choices = (list) => list.map((name) => [name, name]);
  const free = names.filter((name) => !measures.some(({ columns }) => columns.includes(name)));
  const pickers = measures.map((measure, index) => {
    const suffix = index ? ` of measure ${index + 1}` : "";
    const offered = names.filter((name) => free.includes(name) || measure.columns.includes(name));
    /** @param {string} column @param {boolean} on */
    const toggle = (column, on) => {
      measure.columns = names.filter((n) => (n === column ? on : measure.columns.includes(n)));
      redraw();
    };
    const label = index ? `Name${suffix}` : "Name of the measure";
    return [
      chips(`Repeated columns${suffix}`, choices(offered), measure.columns, toggle),
      h(
        "div",
        { class: "fields" },
        field(
          label,
          textBox(label, measure.name, (name) => (measure.name = name)),
        ),
      ),
    ];
  });
  const timeFields = measures[0].columns.map((name, index) =>
    field(
      `Time of ${name}`,
      textBox(`time/${name}`, times.get(name) || index + 1, (t) => times.set(name, t)),
    ),
  );
  const another = () => {
    measures.push({ name: `value${measures.length + 1}`, columns: [] });
    redraw();
  };
  const fewer = () => {
    measures.pop();
    redraw();
  };
  const numbered = names.includes("id") ? "id" : "Number the rows";
  return [
    h("p", { class: "hint" }, "Tick the columns that hold the same measure at different times."),
    ...pickers.flat(),
    h("div", { class: "fields narrow" }, timeFields),
    h(
      "div",
      { class: "fields" },
      field(
        "Name of the time column",
        textBox("time name", draft.time, (name) => (draft.time = name)),
      ),
      menuField(
        "Each row’s id",
        [["", numbered], ...choices(free.filter((n) => n !== "id"))],
        draft.id === "id" ? "" : draft.id,
        (id) => (draft.id = id),
      ),
    ),
    h(
      "div",
      { class: "row" },
      button("Reshape", apply, "primary"),
      button("Add another measure", another, "quiet"),
      measures.length > 1 && button("Remove the last measure", fewer, "quiet"),
    ),
  ];
}
