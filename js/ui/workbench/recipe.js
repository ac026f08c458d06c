// Edits to the way a file is read. A column's name is a key in several options at once.
import { InputError } from "../../engine/errors.js";

/** @import { ReadOptions, Recipe, Reshape } from "../../source.js" */

/** Adds options, keeping what earlier ones said of other columns. @param {ReadOptions} options @param {ReadOptions} more @returns {ReadOptions} */
export function withOptions(options, more) {
  /** @type {Record<string, any>} */
  const merged = { ...options };
  for (const [name, value] of Object.entries(more)) {
    if (Array.isArray(value)) merged[name] = [...new Set([...(merged[name] ?? []), ...value])];
    else merged[name] = value && typeof value === "object" ? { ...merged[name], ...value } : value;
  }
  return merged;
}

/** The options that name no column. @param {ReadOptions} options @returns {ReadOptions} */
export function layoutOf(options) {
  const cleaning = cleaningOf(options, []);
  return Object.fromEntries(Object.entries(options).filter(([name]) => !(name in cleaning)));
}

/** The cleaning of those columns that a file has, by their names in it. @param {ReadOptions} options @param {string[]} names @returns {ReadOptions} */
export function cleaningOf({ rename, missing, types, labels, stray_as_missing, levels }, names) {
  const known = names.map((name) => (rename && Object.hasOwn(rename, name) ? rename[name] : name));
  /** @template T @param {Record<string, T> | undefined} byColumn @param {string[]} kept */
  const only = (byColumn, kept) =>
    byColumn &&
    Object.fromEntries(Object.entries(byColumn).filter(([name]) => kept.includes(name)));
  return {
    rename: only(rename, names),
    missing: only(missing, known),
    types: only(types, known),
    labels: only(labels, known),
    stray_as_missing: stray_as_missing?.filter((name) => known.includes(name)),
    levels, // They may be for a column that the reshaping makes.
  };
}

/** One renaming and then another, as one. @param {Record<string, string>} first @param {Record<string, string>} [then] */
export function renamedAgain(first, then = {}) {
  const onward = Object.entries(first).map(([old, now]) => [
    old,
    Object.hasOwn(then, now) ? then[now] : now,
  ]);
  return { ...then, ...Object.fromEntries(onward) };
}

/** The columns that one reshaping makes, and another calls otherwise. @param {Reshape | null | undefined} before @param {Reshape | null} after @returns {Record<string, string> | undefined} */
export function renamedBy(before, after) {
  const [old, now] = [before, after].map((one) =>
    one ? [one.time, one.id ?? "id", ...Object.keys(one.columns)] : [],
  );
  const pairs = old.map((name, at) => [name, now[at]]).filter(([a, b]) => b && !now.includes(a));
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** The codes in what was typed. @param {string} text */
export function typedCodes(text) {
  const [unclear, whole, rest] = /(-?[\d.]*\d),(\d+)/.exec(text) ?? [];
  if (unclear) {
    throw new InputError(
      `“${unclear}” could be two codes or one number. Write “${whole}; ${rest}” or “${whole}.${rest}”.`,
    );
  }
  return text.split(/\s*[;,]\s*|(?<=\d)\s+(?=-?\d)/).filter(Boolean);
}

/** @param {ReadOptions} options @param {string} column */
export const missingCodes = ({ missing = {} }, column) =>
  Object.hasOwn(missing, column) ? missing[column] : [];

/** @param {Recipe} recipe @param {string} from @param {string} to @returns {Recipe} */
export function withRenamed({ options, reshape }, from, to) {
  const swap = (/** @type {string} */ name) => (name === from ? to : name);
  /** @template T @param {Record<string, T> | undefined} byColumn */
  const rekey = (byColumn) =>
    byColumn && Object.fromEntries(Object.entries(byColumn).map(([k, v]) => [swap(k), v]));
  const original = Object.entries(options.rename ?? {}).find(([, now]) => now === from)?.[0];
  const measures = Object.entries(reshape?.columns ?? {});
  return {
    options: {
      ...options,
      rename: { ...options.rename, [original ?? from]: to },
      missing: rekey(options.missing),
      types: rekey(options.types),
      labels: rekey(options.labels),
      levels: rekey(options.levels),
      stray_as_missing: options.stray_as_missing?.map(swap),
    },
    reshape: reshape && {
      ...reshape,
      id: reshape.id && swap(reshape.id),
      columns: Object.fromEntries(measures.map(([name, columns]) => [name, columns.map(swap)])),
    },
  };
}
