// Repeated measures (MMRM): the subject, the visit, and the treatment to compare at each visit.
import { ofFamily } from "../../settings.js";
import { InputError } from "../../../engine/errors.js";
import { Checkbox, MenuField } from "../../controls.jsx";
import { ReferenceMenu } from "./fixed.jsx";
import { ResponseMenu } from "./roles.jsx";
import {
  asFactor,
  byName,
  byTerm,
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
function withVisit(doc, visit, before, correlation) {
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
    settings: { effects, time: visit.kind === "text" ? null : visit.name },
  };
}

/** The cluster becomes the subject, and the time becomes the visit. @param {Doc} doc @returns {Change} */
export function toRepeated(doc) {
  const group = doc.picks.groups[0]?.columns;
  if (!group)
    throw new InputError("First choose the cluster: the column that says whose each row is.");
  const [time, few] = [timeOf(doc), fewLevels(doc)];
  const visit =
    few.find(({ name }) => /visit/i.test(name)) ??
    few.find((column) => column === time) ??
    few.find(({ name }) => /time|week|month|occasion|wave|session/i.test(name));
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
function withTreatment(doc, treatment) {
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
export function TrialPickers({ bench, doc }) {
  const { correlation } = doc.picks;
  if (!correlation) return null;
  const [visit, treatment, few] = [visitOf(doc), treatmentOf(doc), fewLevels(doc)];
  const arms = doc.plan.factors.find(({ column }) => column === treatment?.name);
  /** @param {Doc} now @param {string} name */
  const column = (now, name) => now.preview.columns.find((one) => one.name === name);
  /** @param {string} term */
  const setSubject = (term) =>
    bench.change("Change the subject", (now) => ({
      picks: {
        correlation: { ...correlation, ...now.picks.correlation, group: [term] },
        fixed: without(now, now.picks.fixed, columnOf(now, term)),
      },
    }));
  /** @param {string} name */
  const setVisit = (name) =>
    bench.change("Change the visit", (now) => {
      const chosen = column(now, name);
      return chosen
        ? withVisit(now, chosen, visitOf(now), now.picks.correlation ?? correlation)
        : {};
    });
  return (
    <>
      <div class="fields">
        <ResponseMenu bench={bench} doc={doc} />
        <MenuField
          label="Subject"
          hint="Who was measured"
          choices={byTerm(doc.preview.columns)}
          value={correlation.group.join(":")}
          onChange={setSubject}
        />
        <MenuField
          label="Visit"
          hint="When"
          choices={byName(few.filter((one) => one !== treatment))}
          value={visit?.name}
          onChange={setVisit}
        />
        {visit && (
          <MenuField
            label="Treatment"
            hint="Compared at each visit"
            choices={[["", "None"], ...byName(few.filter((one) => one !== visit))]}
            value={treatment?.name}
            onChange={(name) =>
              bench.change("Change the treatment", (now) => withTreatment(now, column(now, name)))
            }
          />
        )}
        {arms && <ReferenceMenu bench={bench} doc={doc} factor={arms} label="Control" />}
      </div>
      {(treatment || Boolean(correlation.by?.length)) && correlation.kind !== "order" && (
        <Checkbox
          label={`A covariance for each ${correlation.by?.join(" × ") || treatment?.name}`}
          checked={Boolean(correlation.by?.length)}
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
      )}
    </>
  );
}
