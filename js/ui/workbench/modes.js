// The three kinds of thing to check, and the way from one to another and back.
import { NO_RESIDUALS, toResiduals } from "./pickers/residuals.jsx";
import { columnOf, groupTerms, isRepeated } from "./pickers/terms.js";
import { toMixed, toRepeated } from "./pickers/trial.jsx";
import { changed, planned } from "./work.js";

/** @import { Doc } from "./types.js" */
/** @import { Ask } from "./work.js" */

export const MODES = {
  mixed: "Mixed model",
  repeated: "Repeated measures (MMRM)",
  residuals: "Residuals from elsewhere",
};

/** @param {Doc} doc */
export const modeOf = ({ settings, picks }) =>
  settings.residual !== null ? "residuals" : isRepeated(picks) ? "repeated" : "mixed";

/** @param {Ask} ask @param {Doc} doc @param {string} mode */
function converted(ask, doc, mode) {
  if (mode === "residuals") return changed(ask, doc, toResiduals(doc));
  const convert = mode === "repeated" ? toRepeated : toMixed;
  const change = isRepeated(doc.picks) === (mode === "repeated") ? null : convert(doc);
  const settings = { ...(modeOf(doc) === "residuals" && NO_RESIDUALS), ...change?.settings };
  return changed(ask, doc, { ...change, settings });
}

/** Whether two models are of one response in the same people. @param {Doc} one @param {Doc} other */
const sameStudy = (one, other) =>
  columnOf(one, one.picks.response) === columnOf(other, other.picks.response) &&
  groupTerms(one.picks)[0] === groupTerms(other.picks)[0];

/** Those fields of `before` that are `now` as they were `left`. @template {Record<string, any>} T @param {T} before @param {T} left @param {T} now */
const untouched = (before, left, now) =>
  /** @type {Partial<T>} */ (
    Object.fromEntries(
      Object.entries(before).filter(
        ([name]) => JSON.stringify(left[name]) === JSON.stringify(now[name]),
      ),
    )
  );

/**
 * The document in another mode. Coming back to one takes back what leaving it did to the model,
 * and keeps what the user has changed since.
 * @param {Ask} ask @param {Doc} doc @param {string} mode @returns {Promise<Doc>}
 */
export async function inMode(ask, doc, mode) {
  const [from, { [mode]: aside, ...others }] = [modeOf(doc), doc.asides];
  const asides = { ...others, [from]: { settings: doc.settings, rename: {} } };
  const plain = { ...(await converted(ask, doc, mode)), asides };
  if (!aside) return plain;

  const { settings, rename } = aside;
  const before = {
    ...doc,
    ...(await planned(ask, doc.file, { ...doc, settings, following: null }, { rename })),
  };
  if (before.plan.lacking.length > 0 || modeOf(before) !== mode || !sameStudy(before, doc)) {
    return plain;
  }
  const { residual, errors, predictors, cluster } = before.settings;
  const ofResiduals = { residual, errors, predictors, cluster };
  if (mode === "residuals") return changed(ask, plain, { settings: ofResiduals });

  const left = await converted(ask, before, from);
  // What tells the modes apart comes back whatever was changed.
  const { groups, correlation, variance } = before.picks;
  return changed(ask, plain, {
    picks: { ...untouched(before.picks, left.picks, doc.picks), groups, correlation, variance },
    settings: {
      ...untouched(before.settings, left.settings, doc.settings),
      ...(from === "residuals" && ofResiduals),
    },
  });
}
