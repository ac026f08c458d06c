// The design system's small parts. styles/base.css has the classes that need no script.
import { InputError, messageOf } from "../engine/errors.js";
import { h, uniqueId } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @param {string} label @param {(event: MouseEvent) => unknown} onclick @param {"primary" | "quiet"} [look] */
export const button = (label, onclick, look) =>
  h("button", { type: "button", class: look, onclick }, label);

/** A labelled control. @param {string} label @param {HTMLElement} control @param {Child} [hint] */
export function field(label, control, hint) {
  control.id ||= uniqueId();
  const note = hint != null && h("p", { class: "hint", id: uniqueId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/**
 * @param {[value: string, label: string][]} choices
 * @param {Record<string, unknown>} [props] as for `h`
 */
export const select = (choices, props) =>
  h("select", props, ...choices.map(([value, label]) => h("option", { value }, label)));

/**
 * A labelled slider that shows its value.
 * @param {string} label
 * @param {{min: number, max: number, step: number | "any", value: number}} range
 * @param {(value: number) => void} onInput
 */
export function slider(label, range, onInput) {
  const shown = h("output", { "aria-hidden": true }, range.value);
  const input = h("input", { type: "range", ...range });
  input.addEventListener("input", () => {
    shown.value = input.value;
    onInput(input.valueAsNumber);
  });
  const element = field(label, input);
  input.before(shown);
  return element;
}

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) =>
  h("section", { class: "section" }, h("h3", null, title), ...children);

/** @param {string} summary @param {Child[]} children */
export const disclosure = (summary, ...children) =>
  h("details", null, h("summary", null, summary), h("div", { class: "stack" }, ...children));

/**
 * A table that scrolls sideways when it must. The first cell of a row heads it.
 * @param {string} caption
 * @param {(string | {label: string, number: boolean})[]} columns
 * @param {Child[][]} rows
 * @param {{showCaption?: boolean}} [options]
 */
export function table(caption, columns, rows, { showCaption = false } = {}) {
  const heads = columns.map((c) => (typeof c === "string" ? { label: c, number: false } : c));
  /** @param {Child} content @param {number} index @param {"col" | "row" | false} scope */
  const cell = (content, index, scope) =>
    h(scope ? "th" : "td", { scope, class: heads[index].number && "number" }, content);
  const body = rows.map((row) => h("tr", null, ...row.map((c, i) => cell(c, i, i === 0 && "row"))));
  return h(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": caption },
    h(
      "table",
      null,
      h("caption", { class: !showCaption && "visually-hidden" }, caption),
      h("thead", null, h("tr", null, ...heads.map(({ label }, i) => cell(label, i, "col")))),
      h("tbody", null, body),
    ),
  );
}

/** Named values, side by side. @param {Record<string, string>} values @param {string} [look] */
export const facts = (values, look = "") =>
  h(
    "dl",
    { class: `facts ${look}` },
    Object.entries(values).map(([name, value]) =>
      h("div", null, h("dt", null, name), h("dd", null, value)),
    ),
  );

/** A right-aligned column for `table`. @param {string} label */
export const numeric = (label) => ({ label, number: true });

/** @param {string} label @param {() => string} text @param {"primary" | "quiet"} [look] */
export function copyButton(label, text, look) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
    } catch {
      element.textContent = "Select the text to copy it";
    }
    setTimeout(() => (element.textContent = label), 2500);
  };
  const element = button(label, copy, look);
  element.ariaLive = "polite";
  return element;
}

/** Titled text in a fixed font, ready to copy. @param {string} title @param {string} text */
export function codeBlock(title, text) {
  const copy = copyButton("Copy", () => text, "quiet");
  return h(
    "div",
    { class: "stack tight", role: "group", "aria-label": title },
    h("div", { class: "row spread" }, h("h4", null, title), copy),
    h("pre", { tabindex: 0 }, text),
  );
}

/** An error's message, with Retry unless only other input can help. @param {unknown} error @param {() => void} retry */
export function errorNotice(error, retry) {
  const isInput = error instanceof InputError;
  // A formula's error draws a caret under the place, on the lines after the first.
  const [message, ...pointer] = messageOf(error).split("\n");
  return h(
    "div",
    { class: "notice error", role: "alert" },
    h("p", { class: "badge" }, isInput ? "Cannot run as entered" : "Something went wrong"),
    h("p", null, message),
    pointer.length > 0 && h("pre", { tabindex: 0 }, pointer.join("\n")),
    !isInput && h("div", null, button("Retry", retry, "primary")),
  );
}
