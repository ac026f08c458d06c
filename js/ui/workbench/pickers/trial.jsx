// Repeated measures (MMRM): the subject, the visit, and the treatment to compare at each visit.
import { ofFamily } from "../../settings.js";
import { InputError } from "../../../engine/errors.js";
import { Checkbox } from "../../controls.jsx";
import {
  asFactor,
  clusterTerms,
  columnNamed,
  columnOf,
  fewLevels,
  newGroup,
  swapped,
  timeOf,
  without,
} from "./terms.js";

/** @import { Column, Picks, Settings } from "../../../python.js" */
/** @import { Props } from "../data.jsx" */
/** @import { Doc } from "../types.js" */
/** @typedef {{picks: Partial<Picks>, settings: Partial<Settings>}} Change */

/** @param {Doc} doc */
const visitOf = (doc) => columnOf(doc, doc.picks.correlation?.time);

/** The column whose levels are compared at each visit. @param {Doc} doc */
const treatmentOf = (doc) =>
  doc.preview.columns.find(({ name }) =>
    doc.settings.effects.includes(`${name} | ${visitOf(doc)?.name}`),
  );

/** The model with a mean and a variance for each level of `visit`. @param {Doc} doc @param {Column} visit @param {Column | undefined} before @param {NonNullable<Picks["correlation"]>} correlation @returns {Change} */
export function withVisit(doc, visit, before, correlation) {
  const factor = asFactor(visit);
  const olds = [before?.term, before && asFactor(before), visit.term].filter(
    (old) => old !== undefined,
  );
  const fixed = olds.reduce((terms, old) => swapped(terms, old, factor), doc.picks.fixed);
  const effects = doc.settings.effects.map((name) =>
    name.endsWith(`| ${before?.name}`) ? `${name.split(" | ")[0]} | ${visit.name}` : name,
  );
  return {
    picks: {
      fixed: [...new Set([...fixed, factor])],
      correlation: { ...correlation, time: visit.term },
    },
    settings: { effects },
  };
}

/** The cluster becomes the subject, and the time becomes the visit. @param {Doc} doc @returns {Change} */
export function toRepeated(doc) {
  const group = clusterTerms(doc.picks);
  if (group.length === 0)
    throw new InputError("First choose the cluster: the column that says whose each row is.");
  const [time, few] = [timeOf(doc), fewLevels(doc)];
  const visit = few.find((column) => column === time);
  const correlation = { kind: "us", time: "", group };
  const { picks, settings } = visit
    ? withVisit(doc, visit, time, correlation)
    : { picks: { correlation }, settings: {} };
  return {
    picks: { ...picks, groups: [], variance: null },
    settings: { ...settings, ...ofFamily("gaussian"), cluster: null },
  };
}

/** The subject gets a random intercept in place of the covariance. @param {Doc} doc @returns {Change} */
export const toMixed = ({ picks }) => ({
  picks: { groups: [newGroup(picks.correlation?.group ?? [])], correlation: null },
  settings: {},
});

/** @param {Doc} doc @param {Column | undefined} treatment @returns {Change} */
export function withTreatment(doc, treatment) {
  const [before, visit] = [treatmentOf(doc), visitOf(doc)];
  const fixed = without(doc, without(doc, doc.picks.fixed, before), treatment);
  const effects = doc.settings.effects.filter(
    (name) => name !== `${before?.name} | ${visit?.name}`,
  );
  if (!treatment || !visit) return { picks: { fixed }, settings: { effects } };
  const [arm, when] = [asFactor(treatment), asFactor(visit)];
  return {
    picks: { fixed: [...new Set([...fixed, when, arm, `${arm}:${when}`])] },
    settings: { effects: [...effects, `${treatment.name} | ${visit.name}`] },
  };
}

/** @param {Props} props */
export function CovarianceByArm({ bench, doc }) {
  const { correlation } = doc.picks;
  const treatment = columnNamed(doc, doc.plan.study?.exposure);
  const by = correlation?.by ?? [];
  if (!correlation || correlation.kind === "order" || !(treatment || by.length > 0)) return null;
  return (
    <Checkbox
      label={`A covariance for each ${by.join(" × ") || treatment?.name}`}
      checked={by.length > 0}
      onChange={(on) =>
        bench.pick("Change whose the covariance is", (now) => ({
          correlation: {
            ...correlation,
            ...now.correlation,
            by: on && treatment ? [treatment.term] : [],
          },
        }))
      }
    />
  );
}
