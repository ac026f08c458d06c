// The pickers that write the model. Python turns their state into a formula, and back.
import { h } from "../dom.js";
import { button, select } from "../widgets.js";
import { checkbox, chips, menuField, toggled } from "./controls.js";

/** @import { Bench } from "./bench.js" */
/** @import { Choice } from "./controls.js" */
/** @import { Column, Group } from "./types.js" */

/** @type {Choice[]} */
const CORRELATIONS = [
  ["", "Independent"],
  ["ar1", "AR(1), whole time steps"],
  ["order", "AR(1), by visit order"],
  ["car1", "AR(1), continuous time"],
];
/** @type {Choice[]} */
const VARIANCES = [
  ["", "Equal"],
  ["exp", "Exponential in a variable"],
  ["power", "Power of a variable"],
  ["ident", "Differs by group"],
];
const MOST_CHIPS = 16;
const MOST_CROSSED = 10;

/** @param {Column[]} columns @returns {Choice[]} */
export const byTerm = (columns) => columns.map(({ term, name }) => [term, name]);
/** @param {Column[]} columns @returns {Choice[]} */
export const byName = (columns) => columns.map(({ name }) => [name, name]);
/** @param {Bench} bench */
export const columnsOf = (bench) => bench.preview?.columns ?? [];
/** @param {Bench} bench */
export const numbersOf = (bench) => columnsOf(bench).filter(({ kind }) => kind !== "text");
/** @param {Bench} bench */
export const timeOf = (bench) => columnsOf(bench).find(({ name }) => name === bench.settings.time);

/** @param {Bench} bench @param {number} index @param {Partial<Group>} changes */
function setGroup(bench, index, changes) {
  const groups = [...bench.picks.groups];
  const blank = { columns: [], slopes: [], intercept: true, correlated: true };
  groups[index] = { ...blank, ...groups[index], ...changes };
  bench.pick({ groups });
}

/** The response, the cluster and the time. @param {Bench} bench */
export function rolePickers(bench) {
  const { response } = bench.picks;
  const numbers = numbersOf(bench);
  const base = numbers.find(({ term }) => [term, `log(${term})`].includes(response));
  /** @type {Choice[]} */
  const logged = base ? [[`log(${base.term})`, `log of ${base.name}`]] : [];
  /** @param {string} term */
  const setResponse = (term) =>
    bench.pick({ response: term, fixed: toggled(bench.picks.fixed, term, false) });
  return h(
    "div",
    { class: "fields" },
    menuField(
      "Response",
      [...byTerm(numbers), ...logged],
      response,
      setResponse,
      "What was measured",
    ),
    groupMenu(bench, 0, "Cluster", "Who was measured"),
    menuField(
      "Time",
      [["", "None"], ...byName(numbers)],
      bench.settings.time,
      (name) => setTime(bench, name),
      "When",
    ),
  );
}

/** The new time takes the old one's place in the model. @param {Bench} bench @param {string} name */
function setTime(bench, name) {
  const [before, after] = [timeOf(bench), columnsOf(bench).find((column) => column.name === name)];
  const { fixed } = bench.picks;
  const isNew = after && !fixed.includes(after.term);
  if (isNew && !(before && fixed.includes(before.term)))
    bench.pick({ fixed: [after.term, ...fixed] });
  bench.edit({ time: name || null }, isNew && before ? { [before.name]: name } : undefined);
}

/** @param {Bench} bench @param {number} index @param {string} label @param {string} [hint] */
function groupMenu(bench, index, label, hint) {
  const { groups } = bench.picks;
  const own = groups[index]?.columns ?? [];
  const outer = groups.filter(({ columns }) => own.length > 0 && !columns.includes(own[0]));
  const options = [
    ...columnsOf(bench).map(({ term }) => [term]),
    ...outer.map(({ columns }) => [own[0], ...columns]),
    ...(own.length > 0 ? [own] : []),
  ];
  const labels = new Map(byTerm(columnsOf(bench)));
  const choices = new Map(
    options.map((terms) => [
      JSON.stringify(terms),
      terms.map((t) => labels.get(t) ?? t).join(" within "),
    ]),
  );
  /** @param {string} value */
  const choose = (value) => {
    const columns = JSON.parse(value);
    bench.pick({ fixed: toggled(bench.picks.fixed, columns[0], false) });
    setGroup(bench, index, { columns });
  };
  return menuField(label, [...choices], own.length > 0 ? JSON.stringify(own) : "", choose, hint);
}

/** @param {Bench} bench */
export function fixedPicker(bench) {
  const { response, groups, fixed } = bench.picks;
  const taken = groups.flatMap(({ columns }) => columns);
  const free = columnsOf(bench).filter(
    ({ term }) => !taken.includes(term) && ![term, `log(${term})`].includes(response),
  );
  const isGroups = (/** @type {Column} */ { coded, name }) => coded && name !== bench.settings.time;
  /** @param {Column} column @returns {Choice} */
  const asGroups = ({ term, name }) => [`factor(${term})`, `${name} (as groups)`];
  /** @param {Column} column @returns {Choice} */
  const asIs = (column) => [
    column.term,
    isGroups(column) ? `${column.name} (as a number)` : column.name,
  ];
  const usual = free.map((column) => (isGroups(column) ? asGroups(column) : asIs(column)));
  const few = free.filter(
    ({ kind, distinct }) => kind === "number" && distinct > 2 && distinct <= 20,
  );
  const other = few.map((column) => (isGroups(column) ? asIs(column) : asGroups(column)));

  const labels = new Map([...usual, ...other]);
  const mains = fixed.filter((term) => labels.has(term)).slice(0, MOST_CROSSED);
  const short = (/** @type {string} */ term) =>
    labels.get(term)?.replace(/ \(as (groups|a number)\)$/, "");
  const products = mains.flatMap((a, index) =>
    mains.slice(index + 1).map((b) => {
      const term = fixed.includes(`${b}:${a}`) ? `${b}:${a}` : `${a}:${b}`;
      return /** @type {Choice} */ ([term, `${short(a)} × ${short(b)}`]);
    }),
  );
  /** @type {Choice[]} */
  const curves = numbersOf(bench)
    .filter(({ term, distinct }) => fixed.includes(term) && distinct > 2)
    .map(({ term, name }) => [`I(${term}^2)`, `${name} squared`]);

  const extras = [...products, ...curves, ...other, ...usual.slice(MOST_CHIPS)];
  /** @param {string} term @param {boolean} on */
  const toggle = (term, on) => bench.pick({ fixed: toggled(bench.picks.fixed, term, on) });
  const shown = [...usual.slice(0, MOST_CHIPS), ...extras.filter(([term]) => fixed.includes(term))];
  const rest = extras.filter(([term]) => !fixed.includes(term));
  return chips(
    "Fixed effects",
    shown,
    fixed,
    toggle,
    rest.length > 0 && adder("Add a term", rest, (term) => toggle(term, true)),
  );
}

/** @param {string} label @param {Choice[]} choices @param {(value: string) => void} onChoose */
function adder(label, choices, onChoose) {
  const element = select([["", `${label}…`], ...choices], {
    name: label,
    "aria-label": label,
    class: "adder",
  });
  element.addEventListener("change", () => element.value && onChoose(element.value));
  return element;
}

/** The slopes of each grouping factor, and further factors. @param {Bench} bench */
export function randomPickers(bench) {
  const { groups, fixed } = bench.picks;
  if (groups.length === 0) return null;
  const labels = new Map(byTerm(columnsOf(bench)));
  const offered = byTerm(columnsOf(bench)).filter(([term]) => fixed.includes(term));
  const blocks = groups.map(({ columns, slopes, correlated }, index) => {
    const name = labels.get(columns[0]) ?? columns[0];
    /** @param {string} term @param {boolean} on */
    const toggle = (term, on) =>
      setGroup(bench, index, { slopes: toggled(bench.picks.groups[index].slopes, term, on) });
    const remove = () => bench.pick({ groups: bench.picks.groups.toSpliced(index, 1) });
    return [
      index > 0 &&
        h(
          "div",
          { class: "fields ends" },
          groupMenu(bench, index, `Grouping factor ${index + 1}`),
          h("div", null, button(`Remove ${name}`, remove)),
        ),
      offered.length + slopes.length > 0 &&
        chips(`Slopes that vary by ${name}`, offered, slopes, toggle),
      slopes.length > 0 &&
        checkbox(
          "Let the slopes and the intercept correlate",
          correlated,
          (on) => setGroup(bench, index, { correlated: on }),
          `correlated/${index}`,
        ),
    ];
  });
  const used = [
    bench.picks.response,
    timeOf(bench)?.term,
    ...groups.map(({ columns }) => columns[0]),
  ];
  const more = byTerm(columnsOf(bench)).filter(([term]) => !used.includes(term));
  const add = (/** @type {string} */ term) =>
    setGroup(bench, bench.picks.groups.length, { columns: [term] });
  return [
    ...blocks.flat(),
    more.length > 0 && h("div", null, adder("Add a grouping factor", more, add)),
  ];
}

/** The correlation and the variance of the errors. @param {Bench} bench */
export function errorPickers(bench) {
  const { correlation, variance } = bench.picks;
  const numbers = byTerm(numbersOf(bench));
  const usualTime = () => timeOf(bench)?.term ?? "";
  /** @param {{kind?: string, time?: string}} changes */
  const setCorrelation = (changes) => {
    const next = { kind: "", time: usualTime(), group: [], ...bench.picks.correlation, ...changes };
    bench.pick({ correlation: next.kind ? next : null });
  };
  /** @param {string} kind */
  const setVariance = (kind) =>
    bench.pick({ variance: kind ? { kind, by: kind === "ident" ? "" : usualTime() } : null });
  /** @param {string} by */
  const setBy = (by) =>
    bench.pick({ variance: bench.picks.variance && { ...bench.picks.variance, by } });
  const byGroup = variance?.kind === "ident";
  return h(
    "div",
    { class: "fields wide" },
    h(
      "div",
      { class: "stack" },
      menuField("Correlation of errors", CORRELATIONS, correlation?.kind, (kind) =>
        setCorrelation({ kind }),
      ),
      correlation &&
        menuField("Correlated over", numbers, correlation.time, (time) => setCorrelation({ time })),
    ),
    h(
      "div",
      { class: "stack" },
      menuField("Variance of errors", VARIANCES, variance?.kind, setVariance),
      variance &&
        menuField(
          "Variance depends on",
          byGroup ? byTerm(columnsOf(bench)) : numbers,
          variance.by,
          setBy,
        ),
    ),
  );
}
