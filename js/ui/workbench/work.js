// From one document to the next, when the data is read anew. Work is kept wherever it still fits.
import { DEFAULT_SETTINGS, partOf } from "../settings.js";
import { EMPTY_PICKS } from "./defaults.js";
import { renamedAgain } from "./recipe.js";

/** @import { Operations, Picks, Settings } from "../../python.js" */
/** @import { Recipe } from "../../source.js" */
/** @import { Doc, Setup, Work } from "./types.js" */
/** @typedef {<Name extends keyof Operations>(operation: Name, args: Operations[Name]["args"]) => Promise<Operations[Name]["result"]>} Ask */
/** @typedef {{settings?: Partial<Settings>, picks?: Partial<Picks>, rename?: Record<string, string>}} Change */

/** @param {File} file @param {Recipe} recipe */
export const sourceOf = (file, { options, reshape }) => ({ file, options, reshape });

/**
 * The work with its plan up to date. `picks`, if given, write the model.
 * @param {Ask} ask @param {File} file @param {Omit<Work, "plan"> & Partial<Work>} work
 * @param {{picks?: Picks, rename?: Record<string, string>}} [changes] @returns {Promise<Work>}
 */
export async function planned(ask, file, work, { picks, rename } = {}) {
  const { options, reshape, preview } = work;
  const offered = work.plan?.effects.map(([name]) => name);
  const args = { source: sourceOf(file, work), settings: work.settings, picks, rename, offered };
  const plan = await ask("workbench.plan", args);
  const { settings } = plan;
  return { options, reshape, preview, settings, plan, picks: plan.picks ?? picks ?? work.picks };
}

/** The document with other settings, picks or both. @param {Ask} ask @param {Doc} doc @param {Change} change @returns {Promise<Doc>} */
export async function changed(ask, doc, { settings, picks, rename }) {
  // `complete` kept a repair to the rows on which it was judged. Another model has no such rows.
  const rows = picks || settings?.formula !== undefined ? { complete: [] } : {};
  const work = { ...doc, settings: { ...doc.settings, ...rows, ...settings } };
  const written = picks && { ...doc.picks, ...picks };
  return { ...doc, ...(await planned(ask, doc.file, work, { picks: written, rename })) };
}

/** Reads the file as the setup says. @param {Ask} ask @param {File} file @param {Setup} setup @param {Record<string, string>} [rename] */
export async function resumed(ask, file, setup, rename) {
  const preview = await ask("workbench.preview", { source: sourceOf(file, setup) });
  return planned(ask, file, { picks: EMPTY_PICKS, ...setup, preview }, { rename });
}

/** Reads the file and guesses a model. Only the run's own settings carry over. @param {Ask} ask @param {File} file @param {Recipe} recipe @param {Partial<Settings>} [before] */
export async function guessed(ask, file, recipe, before = {}) {
  const preview = await ask("workbench.preview", { source: sourceOf(file, recipe) });
  const settings = { ...DEFAULT_SETTINGS, ...partOf(before, "run"), ...preview.guess };
  return planned(ask, file, { ...recipe, preview, settings, picks: EMPTY_PICKS });
}

/** @param {Work} work */
export const hasModel = ({ settings }) => Boolean(settings.formula) || settings.residual !== null;

/** @param {Work} work @param {Work} other */
export const sameRows = ({ preview }, other) =>
  preview.n_rows === other.preview.n_rows && preview.layout.sheet === other.preview.layout.sheet;

/** Rows and clusters that were left out of one table must not go missing from another. @param {Ask} ask @param {File} file @param {Work} work */
export function withAllRows(ask, file, work) {
  const settings = { ...work.settings, leave_out_rows: [], leave_out_clusters: [] };
  return leavesOut(work) ? planned(ask, file, { ...work, settings }) : work;
}

/** @param {Work} work */
export const leavesOut = ({ settings }) =>
  settings.leave_out_rows.length + settings.leave_out_clusters.length > 0;

/** @param {File} file @param {Work} work @returns {Doc} */
export const docOf = (file, work) => ({
  ...work,
  file,
  example: null,
  shelf: [],
  asides: {},
  real: [],
  runs: [],
  remark: "",
});

/** The same file cleaned or reshaped in another way. @param {Ask} ask @param {Doc} doc @param {Partial<Recipe> & {rename?: Record<string, string>}} changes @returns {Promise<Doc>} */
export async function reread(ask, doc, { rename, ...recipe }) {
  const { file } = doc;
  let work = await resumed(ask, file, { ...doc, ...recipe }, rename);
  const lostColumn = work.plan.lacking.length > doc.plan.lacking.length;
  if (lostColumn || !hasModel(work) || !work.reshape !== !doc.reshape) {
    work = await guessed(ask, file, { options: work.options, reshape: work.reshape }, doc.settings);
  } else if (!sameRows(work, doc)) {
    work = await withAllRows(ask, file, work);
  }
  const asides = Object.entries(doc.asides).map(([mode, aside]) => [
    mode,
    { ...aside, rename: renamedAgain(aside.rename, rename) },
  ]);
  return { ...doc, ...work, asides: Object.fromEntries(asides) };
}
