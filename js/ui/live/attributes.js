// The attributes of <rf-spec-check>, and the arguments that they become.
import { InputError } from "../../engine/errors.js";

/** @typedef {(name: string) => string | null} Attributes */

export const STUDY_ATTRIBUTES = ["study", "effect", "sigma", "clusters", "size"];
export const MODEL_ATTRIBUTES = [
  "data",
  "formula",
  "predictors",
  "correlation",
  "variance",
  "cluster",
  "time",
  "reml",
];
export const CHECK_ATTRIBUTES = ["seed", "b", "threshold", "trees", "screen"];

const NUMBERS = ["effect", "sigma", "clusters", "size", "seed", "b", "threshold", "trees"];
const SWITCHES = ["reml", "screen", "compact"];

/** The attributes that are set, as typed arguments. @param {Attributes} get @param {string[]} names */
export function readAttributes(get, names) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const name of names) {
    const text = get(name);
    if (text !== null) values[name === "b" ? "B" : name] = typed(name, text.trim());
  }
  return values;
}

/** @param {string} name @param {string} text */
function typed(name, text) {
  if (SWITCHES.includes(name)) {
    if (["", name, "true", "false"].includes(text.toLowerCase())) return !/^false$/i.test(text);
    throw new InputError(`The attribute ${name} must be true or false, not "${text}".`);
  }
  if (!NUMBERS.includes(name)) return text;
  if (text === "" || !Number.isFinite(Number(text))) {
    throw new InputError(`The attribute ${name} must be a number, not "${text}".`);
  }
  return Number(text);
}
