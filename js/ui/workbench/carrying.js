// Work that was done on one table, on another that is like it: a corrected copy, or another sheet.
import { InputError } from "../../engine/errors.js";
import { cleaningOf, layoutOf } from "./recipe.js";
import { docOf, guessed, hasModel, leavesOut, resumed, sourceOf, withAllRows } from "./work.js";

/** @import { Preview } from "../../python.js" */
/** @import { ReadOptions } from "../../source.js" */
/** @import { Doc, Work } from "./types.js" */
/** @import { Ask } from "./work.js" */

/** Null if the file cannot be read in this way. @template T @param {Promise<T>} reading */
const unlessRefused = (reading) =>
  reading.catch((error) => {
    if (error instanceof InputError) return null;
    throw error;
  });

/** @param {Ask} ask @param {File} file @param {ReadOptions} options */
const uncleaned = (ask, file, options) =>
  unlessRefused(ask("workbench.preview", { source: { file, options, reshape: null } }));

/** @param {Preview} preview */
const namesIn = ({ read }) => read.map(({ name }) => name);

/** The earlier cleaning and model on a file read with `layout`, or null if it is another kind of table. @param {Ask} ask @param {File} file @param {ReadOptions} layout @param {Work} earlier */
export async function carried(ask, file, layout, earlier) {
  const found = await uncleaned(ask, file, layout);
  if (!found) return null;
  const options = { ...layout, ...cleaningOf(earlier.options, namesIn(found)) };
  const work = await unlessRefused(resumed(ask, file, { ...earlier, options }));
  if (!work || work.plan.lacking.length > earlier.plan.lacking.length) return null;

  const [before, now] = [earlier.preview.read, new Map(work.preview.read.map((c) => [c.name, c]))];
  // Names such as V1 fit any file, and shift when a column goes. There every column must be alike.
  const fits = found.layout.header
    ? before.filter(({ name }) => now.has(name)).length > before.length / 2
    : before.every(({ name, kind, doubt }) => {
        const column = now.get(name);
        return column?.kind === kind && !column.doubt === !doubt;
      });
  if (!fits) return null;
  return hasModel(work) ? work : guessed(ask, file, sourceOf(file, work), work.settings);
}

/**
 * The answers about decimal marks and dates that hold for a new file: those to a question that it
 * raises too. That 1,543 is a fraction does not make 1.543 a thousand.
 * @param {Ask} ask @param {File} file @param {ReadOptions} layout @param {File} lastFile @param {ReadOptions} lastLayout
 */
async function repeatedAnswers(ask, file, layout, lastFile, { decimal, dates, ...lastLayout }) {
  if (!decimal && !dates) return {};
  const previews = [await uncleaned(ask, lastFile, lastLayout), await uncleaned(ask, file, layout)];
  const answers = Object.entries({ decimal, dates }).filter(([option]) => {
    const [asked, asks] = previews.map((preview) =>
      (preview?.read ?? []).flatMap(({ question }) =>
        question?.option === option ? question.marks : [],
      ),
    );
    return asks.length > 0 && asks.every((marks) => asked.includes(marks));
  });
  return Object.fromEntries(answers);
}

/** The work on a copy of its file, with every row back in. `given` are answers about the copy. @param {Ask} ask @param {File} copy @param {ReadOptions} given @param {Work} earlier @param {File} original */
async function onCopy(ask, copy, given, earlier, original) {
  const last = layoutOf(earlier.options);
  // The rows below a table are counted from its end, which a correction may well have moved.
  const layout = { ...last, skip_last: undefined, decimal: undefined, dates: undefined };
  // A copy may have been saved in another encoding, so the last one's serves only in doubt.
  const anew = layout.encoding ? [{ ...layout, encoding: undefined }] : [];
  const plain = Object.values(layout).some((value) => value !== undefined) ? [{}] : [];
  for (const tried of [...anew, layout, ...plain]) {
    const answers = await repeatedAnswers(ask, copy, { ...tried, ...given }, original, last);
    const work = await carried(ask, copy, { ...tried, ...answers, ...given }, earlier);
    if (work) return withAllRows(ask, copy, work);
  }
  return null;
}

/** @param {Doc} last @param {Work} work */
function remarkOn(last, work) {
  const [before, now] = [namesIn(last.preview), namesIn(work.preview)];
  /** @param {string} verb @param {string[]} names @param {string[]} others */
  const differing = (verb, names, others) => {
    const own = names.filter((name) => !others.includes(name));
    return (
      own.length > 0 &&
      `This file ${verb} ${own.length > 10 ? `${own.length} columns` : own.join(", ")}.`
    );
  };
  return [
    work.following && work.settings.formula !== last.settings.formula
      ? `The cleaning and what you said of ${last.file.name} were kept, but this file suggests another model.`
      : `The cleaning and the model of ${last.file.name} were kept.`,
    differing("lacks", before, now),
    differing("adds", now, before),
    (leavesOut(last) || last.options.skip_last) && "The rows that were left out are back in.",
    last.runs.length > 0 &&
      "Models tried starts afresh, since its results were of that file. Undo brings them back.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** A new file. One with the columns that the last one's work needs, as a corrected copy has, gets that work. @param {Ask} ask @param {File} file @param {ReadOptions} options @param {Doc | null} last @returns {Promise<Doc>} */
export async function opened(ask, file, options, last) {
  const work = last && (await onCopy(ask, file, options, last, last.file));
  if (!last || !work) return docOf(file, await guessed(ask, file, { options, reshape: null }));
  const shelf = [];
  for (const earlier of work.preview.layout.sheet ? otherSheets(last) : []) {
    const kept = await onCopy(ask, file, {}, earlier, last.file);
    if (kept && kept.preview.layout.sheet === earlier.preview.layout.sheet) shelf.push(kept);
  }
  return { ...docOf(file, work), shelf, real: last.real, remark: remarkOn(last, work) };
}

/** The latest work on each sheet that is not on show. @param {Doc} doc */
export function otherSheets({ shelf, preview }) {
  const bySheet = Map.groupBy(shelf, (work) => work.preview.layout.sheet);
  bySheet.delete(preview.layout.sheet);
  return [...bySheet.values()].map(([latest]) => latest);
}
