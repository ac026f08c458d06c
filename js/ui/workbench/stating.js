// What an answer about the study does. A suggested model is made afresh, and the user's own is edited.
import { FAMILIES, ofFamily } from "../settings.js";
import { UNSTATED } from "./defaults.js";
import { withFamily, withResponse } from "./pickers/family.jsx";
import {
  asFactor,
  clusterTerms,
  columnNamed,
  columnOf,
  isRepeated,
  newGroup,
  timeOf,
  without,
} from "./pickers/terms.js";
import { withTreatment, withVisit } from "./pickers/trial.jsx";
import { hasModel } from "./work.js";

/** @import { Settings } from "../../python.js" */
/** @import { Doc } from "./types.js" */
/** @import { Change } from "./work.js" */
/** @typedef {Partial<Omit<Settings, "cluster">> & {response?: string, cluster?: string[] | string | null}} Answer a list as `cluster` says who was measured */

/** @param {Doc} doc @param {Answer} answer @returns {Change} */
export function stated(doc, { response, cluster, ...rest }) {
  const who = Array.isArray(cluster) ? cluster : undefined;
  const settings = /** @type {Partial<Settings>} */ ({
    ...rest,
    ...(typeof cluster === "string" && { cluster }),
    ...(rest.family && { ...ofFamily(rest.family), kind: FAMILIES[rest.family].kind }),
    ...(rest.exposure !== undefined &&
      rest.exposure !== doc.plan.study?.exposure && { randomised: null }),
  });
  const following = doc.following ?? (hasModel(doc) ? null : UNSTATED);
  if (!following || rest.formula) return onOwnModel(doc, settings, response, who);

  const measured = columnOf(doc, response ?? doc.picks.response);
  // A log, or a total, belonged to the last kind of response.
  const plain = rest.family && following.response ? measured?.term : undefined;
  const roles = [response && measured?.name, who?.[0], rest.time, rest.exposure];
  return {
    settings: {
      cluster: null,
      ...released(doc, roles, rest),
      ...(response && { kind: null }),
      ...settings,
    },
    following: {
      response: response ?? plain ?? following.response,
      cluster: who ?? (roles[0] === following.cluster?.[0] ? null : following.cluster),
    },
  };
}

/** The stated study without the columns that have a new role. The time may be the exposure too. @param {Doc} doc @param {unknown[]} names @param {Answer} answer */
function released({ settings }, names, answer) {
  const free = (/** @type {string[] | null} */ list) =>
    list && list.filter((n) => !names.includes(n));
  const both = answer.time !== undefined || answer.exposure !== undefined;
  const gone = (/** @type {unknown} */ name) => Boolean(!both && name && names.includes(name));
  return {
    groups: free(settings.groups),
    covariates: free(settings.covariates),
    ...(gone(settings.time) && { time: null }),
    ...(gone(settings.exposure) && { exposure: null, randomised: null }),
  };
}

/** @param {Doc} doc @param {Partial<Settings>} settings @param {string} [response] @param {string[]} [who] @returns {Change} */
function onOwnModel(doc, settings, response, who) {
  const edit = ownEdit(doc, settings, response, who);
  return { ...edit, settings: { ...edit.settings, ...settings }, following: null };
}

/** The least change that puts the answer into the model. @param {Doc} doc @param {Partial<Settings>} settings @param {string} [response] @param {string[]} [who] @returns {Change} */
function ownEdit(doc, { family, time, exposure }, response, who) {
  if (response) return ofResponse(doc, response);
  if (who) return ofCluster(doc, who);
  if (family) return withFamily(doc, family);
  const [column, { fixed, correlation }] = [columnNamed(doc, time || exposure), doc.picks];
  if (isRepeated(doc.picks) && correlation) {
    if (exposure !== undefined) return withTreatment(doc, column);
    if (column) return withVisit(doc, column, columnOf(doc, correlation.time), correlation);
  }
  if (!column || doc.plan.modelled.includes(column.name)) return {};
  if (exposure)
    return { picks: { fixed: [...fixed, column.coded ? asFactor(column) : column.term] } };
  const before = timeOf(doc)?.name;
  return before && doc.plan.modelled.includes(before)
    ? { rename: { [before]: column.name } }
    : { picks: { fixed: [column.term, ...fixed] } };
}

/** @param {Doc} doc @param {string} response @returns {Change} */
function ofResponse(doc, response) {
  const column = columnOf(doc, response);
  const fixed = without(doc, doc.picks.fixed, column);
  if (column === columnOf(doc, doc.picks.response)) return { picks: { response, fixed } };
  const { settings, picks } = withResponse(doc, column);
  return { settings, picks: { ...picks, response, fixed } };
}

/** @param {Doc} doc @param {string[]} names @returns {Change} */
function ofCluster(doc, names) {
  const terms = names.flatMap((name) => columnNamed(doc, name)?.term ?? []);
  const [before, { groups, correlation, fixed }] = [String(clusterTerms(doc.picks)), doc.picks];
  if (String(terms) === before) return { settings: { cluster: names.join(":") } };
  const swapped = groups.map((g) => (String(g.columns) === before ? { ...g, columns: terms } : g));
  return {
    settings: { cluster: null },
    picks: {
      groups: before ? swapped : [newGroup(terms)],
      correlation: correlation?.group.length ? { ...correlation, group: terms } : correlation,
      fixed: names[1] ? fixed : without(doc, fixed, columnNamed(doc, names[0])),
    },
  };
}

/** The guesses on show, as answers. @param {Doc} doc @returns {Change} */
export function confirmed({ plan: { study }, settings, picks, following }) {
  if (!study) return {};
  const parts = /** @type {const} */ (["time", "exposure", "groups", "covariates"]);
  const guesses = parts.filter((part) => part in study.guessed).map((part) => [part, study[part]]);
  if (!following) return { settings: Object.fromEntries(guesses) };
  return {
    settings: { ...Object.fromEntries(guesses), kind: FAMILIES[settings.family].kind },
    following: { response: picks.response, cluster: study.cluster },
  };
}

/** The model goes back to following the study. @param {Doc} doc @returns {Change} */
export const toSuggested = ({ picks, plan }) => ({
  settings: { cluster: null },
  following: { response: picks.response, cluster: plan.study?.cluster ?? null },
});
