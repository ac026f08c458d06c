// The form of "Wide to long" until it is applied, and the reshaping that it describes.
import { InputError } from "../../engine/errors.js";
import { renamedBy, withRenamed } from "./recipe.js";

/** @import { Reshape } from "../../source.js" */
/** @import { Doc } from "./types.js" */

/**
 * Columns go by position, so that renaming one does not clear the form. The times are those of the
 * first measure's columns.
 * @typedef {{measures: {name: string, columns: number[]}[], times: Record<number, string>, time: string, id: number}} Draft
 */

/** The reshaping that is in force, or was until the data was made wide again, or is guessed. @param {Doc} doc */
function startOf({ reshape, preview, asides }) {
  const last = Object.entries(asides.long?.rename ?? {}).reduce(
    (own, [from, to]) => withRenamed({ options: {}, reshape: own }, from, to).reshape,
    asides.long?.reshape ?? null,
  );
  const stacked = Object.values(last?.columns ?? {}).flat();
  const fits = stacked.every((name) => preview.read.some((column) => column.name === name));
  return reshape ?? (fits ? last : null) ?? preview.wide;
}

/** @param {Doc} doc @returns {Draft} */
export function draftOf(doc) {
  const [start, { preview }] = [startOf(doc), doc];
  const position = (/** @type {string | null | undefined} */ name) =>
    preview.read.findIndex((c) => c.name === name);
  const entries = Object.entries(start?.columns ?? { value: [] });
  const measures = entries.map(([name, columns]) => ({ name, columns: columns.map(position) }));
  const times = preview.read.map(({ time }) => time);
  measures[0].columns.forEach((column, index) => (times[column] = String(start?.times[index])));
  return {
    measures,
    times,
    time: start?.time ?? "time",
    id: position(start?.id ?? (start?.number_rows ? null : "id")),
  };
}

/**
 * Each measure's columns with their occasions, in order. One rule orders every measure, so that
 * their columns pair up: the order that the form began with, the numbers in the names, or the file's.
 * @param {Draft} draft @param {Doc} doc
 */
function occasions({ measures }, doc) {
  const begun = draftOf(doc).measures.map(({ columns }) => columns);
  /** @type {((at: number) => number)[]} */
  const rules = [
    (at) => begun.find((columns) => columns.includes(at))?.indexOf(at) ?? NaN,
    (at) => parseFloat(doc.preview.read[at].time),
  ];
  const occasionOf =
    rules.find((rule) =>
      measures.every(
        ({ columns }) => new Set(columns.map(rule).filter(isFinite)).size === columns.length,
      ),
    ) ?? ((at) => at);
  return measures.map(({ columns }) =>
    columns.map((at) => ({ at, occasion: occasionOf(at) })).sort((a, b) => a.occasion - b.occasion),
  );
}

/** The draft with each measure's columns in the order of their times. @param {Draft} draft @param {Doc} doc @returns {Draft} */
export function ordered(draft, doc) {
  const found = occasions(draft, doc);
  const measures = draft.measures.map(({ name }, index) => ({
    name,
    columns: found[index].map(({ at }) => at),
  }));
  return { ...draft, measures };
}

/** @param {Draft} draft @param {Doc} doc @returns {Reshape} */
export function reshapeOf(draft, doc) {
  const [{ measures, times, time, id }, { read }] = [ordered(draft, doc), doc.preview];
  return {
    columns: Object.fromEntries(
      measures.map((m) => [m.name, m.columns.map((at) => read[at].name)]),
    ),
    times: measures[0].columns.map((column, index) => times[column] || `${index + 1}`),
    time,
    ...idOf(read[id], doc),
  };
}

/**
 * Rows that share an id are different people, until the data or the user has said otherwise.
 * @param {import("../../python.js").Column | undefined} column @param {Doc} doc
 */
function idOf(column, doc) {
  const [start, { preview }] = [startOf(doc), doc];
  if (!column) {
    const renamed = start?.id && !preview.read.some(({ name }) => name === start.id);
    return { id: renamed ? start.id : null, number_rows: true };
  }
  if (!column.repeats) return { id: column.name };
  const known = preview.shared_id ? preview.shared_id.numbered : start?.number_rows;
  return { id: column.name, number_rows: (start?.id ?? "id") !== column.name || (known ?? true) };
}

/** Refuses measures that share some occasions and would be paired across others. @param {Draft} draft @param {Doc} doc */
function checkPairs(draft, doc) {
  const [first, ...others] = occasions(draft, doc);
  for (const own of others.filter(({ length }) => length === first.length)) {
    const shares = own.some(({ occasion }) => first.some((one) => one.occasion === occasion));
    const odd = own.findIndex(({ occasion }, index) => occasion !== first[index].occasion);
    if (!shares || odd < 0) continue;
    const [a, b] = [first, own].map((columns) => doc.preview.read[columns[odd].at].name);
    throw new InputError(
      `${a} and ${b} would share a row, but are from different times. Tick the same times for each measure.`,
    );
  }
}

/** The reshaping, with the names that it changes in the model. @param {Draft} draft @param {Doc} doc */
export function applied(draft, doc) {
  checkPairs(draft, doc);
  const reshape = reshapeOf(draft, doc);
  const rename = renamedBy(doc.reshape ?? doc.asides.long?.reshape, reshape);
  if (!rename) return { reshape };
  const orders = Object.entries(doc.options.levels ?? {}).map(([name, order]) => [
    Object.hasOwn(rename, name) ? rename[name] : name,
    order,
  ]);
  const options = { ...doc.options, levels: Object.fromEntries(orders) };
  return { reshape, options, rename: doc.reshape ? rename : undefined };
}
