// The table of columns, where each one's name, type and missing codes can be changed.
import { h } from "../dom.js";
import { count } from "../format.js";
import { button, numeric, table } from "../widgets.js";
import { menu, textBox } from "./controls.js";
import { missingCodes, withOptions, withRenamed } from "./recipe.js";
import { region } from "./region.js";

/** @import { Bench } from "./bench.js" */
/** @import { Column, ReadOptions } from "./types.js" */

/** @type {import("./controls.js").Choice[]} */
const KINDS = [
  ["number", "Number"],
  ["text", "Groups"],
  ["date", "Date"],
];
const PAGE = 12;

/** @param {Bench} bench */
export function columnTable(bench) {
  let shown = PAGE;
  const more = () => {
    shown *= 8;
    part.update();
  };
  const part = region(() => {
    const columns = bench.preview?.columns ?? [];
    const rows = columns.slice(0, shown).map((column) => columnRow(column, bench));
    const heads = ["Column", "Type", "First values", numeric("Missing"), "Missing code"];
    const rest = columns.length - shown;
    return [
      table("Columns", heads, rows),
      rest > 0 && h("div", null, button(`Show more columns (${count(rest)} left)`, more, "quiet")),
    ];
  }, "stack variables");
  return part;
}

/** Asks about a value such as -9, for the columns where it stands apart. @param {Bench} bench */
export function suspectNotices(bench) {
  /** The codes that the user has called real values of this file. @type {WeakMap<object, string[]>} */
  const real = new WeakMap();
  const realCodes = () => real.get(bench.source?.file ?? bench) ?? [];

  /** @param {string} code @param {string[]} names */
  function notice(code, names) {
    function yes() {
      const options = bench.source?.options ?? {};
      const missing = Object.fromEntries(
        names.map((n) => [n, [...missingCodes(options, n), code]]),
      );
      bench.reread({ options: withOptions(options, { missing }) });
    }
    function no() {
      real.set(bench.source?.file ?? bench, [...realCodes(), code]);
      part.update();
    }
    const listed = names.length > 10 ? `${names.length} columns` : names.join(", ");
    return h(
      "div",
      { class: "notice warning" },
      h("p", null, `Does ${code} stand for a missing value in ${listed}?`),
      h(
        "div",
        { class: "row" },
        button(`Treat ${code} as missing`, yes),
        button("It is a real value", no),
      ),
    );
  }

  const part = region(() => {
    const read = bench.preview?.read ?? [];
    const suspects = read.filter(({ suspect }) => suspect && !realCodes().includes(suspect));
    const byCode = Map.groupBy(suspects, ({ suspect }) => String(suspect));
    return [...byCode].map(([code, columns]) =>
      notice(
        code,
        columns.map(({ name }) => name),
      ),
    );
  });
  return part;
}

/** @param {Column} column @param {Bench} bench */
function columnRow({ name, kind, examples, missing, doubt }, bench) {
  const options = () => bench.source?.options ?? {};
  /** @param {ReadOptions} more */
  const set = (more) => bench.reread({ options: withOptions(options(), more) });
  const stacked = bench.source?.reshape?.columns ?? {};
  const wasRead = bench.preview?.read.some((column) => column.name === name);
  const sources = Object.hasOwn(stacked, name) ? stacked[name] : wasRead ? [name] : [];
  /** @template T @param {T} value */
  const forSources = (value) => Object.fromEntries(sources.map((source) => [source, value]));
  /** @param {string} text */
  const rename = (text) => {
    const to = text.replace(/\s+/g, " ").replaceAll("`", "'").normalize();
    const { columns = [], read = [] } = bench.preview ?? {};
    const taken = to !== name && [...columns, ...read].some((column) => column.name === to);
    if (taken || !to) nameBox.value = name;
    if (taken) {
      nameBox.setCustomValidity(`Another column is named ${to}.`);
      nameBox.reportValidity();
    } else if (to && to !== name && bench.source) {
      bench.reread(withRenamed(bench.source, name, to), { rename: { [name]: to } });
    }
  };
  const nameBox = textBox(`name/${name}`, name, rename, { "aria-label": `Name of ${name}` });
  nameBox.addEventListener("input", () => nameBox.setCustomValidity(""));
  /** @param {string} text */
  const setCodes = (text) =>
    set({ missing: forSources(text.split(/\s*;\s*|,\s+/).filter(Boolean)) });
  const codes = [...new Set(sources.flatMap((source) => missingCodes(options(), source)))].join(
    "; ",
  );
  const type = menu(`type/${name}`, KINDS, kind, (chosen) => set({ types: forSources(chosen) }));
  Object.assign(type, { ariaLabel: `Type of ${name}`, disabled: sources.length === 0 });
  return [
    sources[0] === name ? nameBox : name,
    type,
    [
      h("span", { class: "examples" }, examples.join(", ")),
      doubt && h("span", { class: "badge warning", title: doubt }, "Doubtful cells"),
    ],
    count(missing),
    sources.length > 0 &&
      textBox(`missing/${name}`, codes, setCodes, {
        "aria-label": `Missing code of ${name}`,
        class: "code",
      }),
  ];
}
