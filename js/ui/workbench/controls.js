// Form controls that the workbench's views share. Each has a `name`, by which focus is kept.
import { InputError } from "../../engine/errors.js";
import { h } from "../dom.js";
import { button, errorNotice, field, select } from "../widgets.js";
import { withOptions } from "./recipe.js";

/** @import { Child } from "../dom.js" */
/** @import { Bench } from "./bench.js" */
/** @import { Question } from "./types.js" */
/** @typedef {[value: string, label: string]} Choice */

/** A select that also offers its present value. @param {string} name @param {Choice[]} choices @param {string} value @param {(value: string) => void} onChange */
export function menu(name, choices, value, onChange) {
  const known = choices.some(([choice]) => choice === value);
  const all = known ? choices : [/** @type {Choice} */ ([value, value || "Choose…"]), ...choices];
  const element = select(all, { name, value, onchange: () => onChange(element.value) });
  return element;
}

/** @param {string} label @param {Choice[]} choices @param {string | null | undefined} value @param {(value: string) => void} onChange @param {Child} [hint] */
export const menuField = (label, choices, value, onChange, hint) =>
  field(label, menu(label, choices, value ?? "", onChange), hint);

/** Text that counts once it is entered. @param {string} name @param {string | number} value @param {(value: string) => void} onChange @param {Record<string, unknown>} [props] */
export function textBox(name, value, onChange, props) {
  const plain = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const element = h("input", { ...plain, name, value, ...props });
  const commit = () => {
    if (element.dataset.typing !== "true" || !element.isConnected) return;
    delete element.dataset.typing;
    onChange(element.value.trim());
  };
  element.addEventListener("input", () => (element.dataset.typing = "true"));
  element.addEventListener("blur", () => queueMicrotask(commit));
  element.addEventListener("change", () => queueMicrotask(commit));
  element.addEventListener("keydown", ({ key }) => key === "Enter" && commit());
  return element;
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} onChange */
export function checkbox(label, checked, onChange, name = label) {
  const input = h("input", { type: "checkbox", name, checked });
  input.addEventListener("change", () => onChange(input.checked));
  return h("label", { class: "choice" }, input, h("span", null, label));
}

/**
 * Any number of choices. What is chosen is always among them.
 * @param {string} legend @param {Choice[]} choices @param {string[]} chosen
 * @param {(value: string, on: boolean) => void} onToggle @param {Child} [extra]
 */
export function chips(legend, choices, chosen, onToggle, extra) {
  const all = new Map(choices);
  for (const value of chosen) if (!all.has(value)) all.set(value, value);
  const boxes = [...all].map(([value, label]) =>
    checkbox(label, chosen.includes(value), (on) => onToggle(value, on), `${legend}/${value}`),
  );
  const list = h("div", { class: "chips" }, boxes, extra);
  return h("fieldset", null, h("legend", null, legend), list);
}

/** @param {string} legend @param {Choice[]} choices @param {string | null} chosen @param {(value: string) => void} onChange */
export function radios(legend, choices, chosen, onChange) {
  const buttons = choices.map(([value, label]) => {
    const props = { type: "radio", name: legend, value, checked: value === chosen };
    const input = h("input", { ...props, onchange: () => onChange(value) });
    return h("label", { class: "choice" }, input, h("span", null, label));
  });
  return h("fieldset", { class: "radios" }, h("legend", null, legend), buttons);
}

/** @param {string[]} list @param {string} value @param {boolean} on */
export const toggled = (list, value, on) => [
  ...list.filter((v) => v !== value),
  ...(on ? [value] : []),
];

/** An error, as a question if options can answer it. @param {unknown} error @param {Bench} bench */
export function problemNotice(error, bench) {
  if (!(error instanceof InputError && error.details.fixes)) {
    return errorNotice(error, () => bench.retry());
  }
  const { problem, fixes } = /** @type {Question} */ (error.details);
  const answers = fixes.map(({ label, options }) =>
    button(label, () =>
      bench.reread({ options: withOptions(bench.source?.options ?? {}, options) }),
    ),
  );
  const row = h("div", { class: "row" }, answers);
  return h("div", { class: "notice warning", role: "alert" }, h("p", null, problem), row);
}
