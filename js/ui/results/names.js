// What the page calls the screen's checks and the models.
import { h } from "../dom.js";

/** @import { Kind, Model } from "../../rfspeccheck.js" */

/** @type {Record<Kind, string>} */
const KINDS = {
  shape: "Shape of the mean",
  slope: "Random slope",
  serial: "Serial correlation",
  spread: "Unequal spread",
  between: "Cluster-level effect",
};

/** @param {Kind} kind */
export const kindName = (kind) => KINDS[kind];

/** @param {{kind: Kind, variables: string[]}} finding */
export const findingName = ({ kind, variables }) =>
  variables.length ? `${KINDS[kind]}: ${variables.join(", ")}` : KINDS[kind];

/** @param {Partial<Model>} model */
export const modelText = ({ formula, correlation, variance }) =>
  h(
    "span",
    null,
    h("code", null, formula),
    correlation ? [", with correlation ", h("code", null, correlation)] : null,
    variance ? [", with variance ", h("code", null, variance)] : null,
  );
