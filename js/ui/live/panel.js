// The live panel: settings on one side, and the run that they describe on the other.
import { fetchFile } from "../../engine/assets.js";
import { InputError } from "../../engine/errors.js";
import { figure } from "../chart.js";
import { fill, h } from "../dom.js";
import { pictureDrawing } from "../drawings.js";
import { powerOffer } from "../lab/power-offer.js";
import { modelText } from "../results/names.js";
import { pendingView, resultsView } from "../results/results.js";
import { createRun } from "../run.js";
import { ANALYSIS_STAGES } from "../stages.js";
import {
  CHECK_ATTRIBUTES,
  MODEL_ATTRIBUTES,
  STUDY_ATTRIBUTES,
  readAttributes,
} from "./attributes.js";
import { createControls } from "./controls.js";

/** @import { Result } from "../../rfspeccheck.js" */

/**
 * Where a panel's data comes from.
 * @typedef {object} Source
 * @property {HTMLElement} element
 * @property {import("../stages.js").Stage[]} stages
 * @property {(signal?: AbortSignal) => Promise<object>} args for the operations of browser/core.py
 * @property {(progress: import("../../rfspeccheck.js").Progress) => void} [onProgress]
 * @property {Record<string, unknown>} values the settings as they stand
 */

const SIMULATE = { name: "simulate", label: "Simulate", doing: "Simulating the data" };

/**
 * @param {import("./attributes.js").Attributes} get
 * @param {object} host
 * @param {import("../../engine/engine.js").Engine} host.engine
 * @param {AbortSignal} [host.signal] ends the panel's work for good
 * @param {(type: string, detail: unknown) => void} [host.emit]
 * @param {() => void} [host.onChange]
 * @param {typeof import("../second-opinion.js").secondOpinion} [host.secondOpinion] not for embeds
 */
export function createPanel(get, { engine, signal, emit = () => {}, onChange, secondOpinion }) {
  const { compact = false } = readAttributes(get, ["compact"]);
  const restart = () => {
    onChange?.();
    start();
  };
  const source = get("data") === null ? simulated(get, restart) : downloaded(get);
  const run = createRun({ stages: source.stages });
  signal?.addEventListener("abort", run.cancel);

  async function start() {
    /** @type {import("../results/repair.js").Repairs} */
    let repairs;
    /** @type {import("../lab/power-offer.js").Design} */
    let design;
    /** @type {Parameters<NonNullable<typeof secondOpinion>>[1]} */
    let peers;
    const result = await run.start({
      pending: pendingView({ compact }),
      async call(options) {
        const args = await source.args(options.signal);
        repairs = {
          run: (only, callOptions) => engine.call("core.repair", { ...args, only }, callOptions),
          signal: options.signal,
        };
        design = {
          run: (own) => engine.call("lab.panel_power", args, own),
          signal: options.signal,
        };
        peers = {
          writeCase: (own) => engine.call("opinion.panel", args, own),
          signal: options.signal,
        };
        return /** @type {Promise<Result>} */ (engine.call("core.check", args, options));
      },
      render: (result) =>
        resultsView(result, {
          repairs,
          compact,
          slots: {
            afterHeadline: powerOffer(result, design),
            afterEvidence: secondOpinion?.(result, peers),
          },
        }),
      onProgress(progress) {
        source.onProgress?.(progress);
        emit("rf-progress", progress);
      },
      onError: (error) => void emit("rf-error", error),
    });
    if (result) emit("rf-result", result);
  }

  const layout = h("div", { class: "panel-layout" }, source.element, run.element);
  const element = h("div", { class: compact ? "panel compact" : "panel" }, layout);
  return { element, start, values: source.values };
}

/** @param {import("./attributes.js").Attributes} get @param {() => void} onChange @returns {Source} */
function simulated(get, onChange) {
  const stray = MODEL_ATTRIBUTES.find((name) => get(name) !== null);
  if (stray) throw new InputError(`The attribute ${stray} needs the attribute data, a file's URL.`);
  const { seed, ...settings } = readAttributes(get, CHECK_ATTRIBUTES);
  const initial = { ...readAttributes(get, STUDY_ATTRIBUTES), ...(seed !== undefined && { seed }) };
  const picture = h("div", { class: "panel-data" });
  const { element, values } = createControls(initial, () => {
    picture.classList.add("stale");
    onChange();
  });
  const onsubmit = (/** @type {Event} */ event) => event.preventDefault();
  return {
    element: h(
      "form",
      { class: "stack", "aria-label": "Simulated data", onsubmit },
      element,
      picture,
    ),
    stages: [SIMULATE, ...ANALYSIS_STAGES],
    values,
    async args() {
      if (Number.isNaN(values.seed)) throw new InputError("Enter a whole number as the seed.");
      return { simulation: { ...values }, ...settings };
    },
    onProgress({ stage, details }) {
      if (stage !== "simulate") return;
      const caption = [
        "One line for each cluster. The model under test is ",
        modelText(details),
        ".",
      ];
      fill(picture, figure(pictureDrawing(details.picture, 200), caption));
      picture.classList.remove("stale");
    },
  };
}

/** @param {import("./attributes.js").Attributes} get @returns {Source} */
function downloaded(get) {
  const stray = STUDY_ATTRIBUTES.find((name) => get(name) !== null);
  if (stray)
    throw new InputError(`The attribute ${stray} is for simulated data: remove it or data.`);
  const { data: url, ...values } = readAttributes(get, [...MODEL_ATTRIBUTES, ...CHECK_ATTRIBUTES]);
  if (!values.formula) throw new InputError("The attribute data needs the attribute formula.");
  return {
    element: h("p", null, "Checking ", modelText(values)),
    stages: ANALYSIS_STAGES,
    values,
    args: async (signal) => ({ data: await fetchFile(url, signal), ...values }),
  };
}
