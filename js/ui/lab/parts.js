// Small parts that the lab's views share.
import { loadAsset } from "../../engine/assets.js";
import { fill, h } from "../dom.js";
import { errorNotice } from "../widgets.js";

/** @import { Child } from "../dom.js" */

/**
 * Draws one of our stored runs. It needs no Python, so it shows at once.
 * @param {string} name @param {(stored: any) => Child} draw
 */
export function withStored(name, draw) {
  const element = h("div", { class: "stack loose" }, h("p", { class: "hint" }, "Loading"));
  async function load() {
    try {
      fill(element, draw(await new Response(await loadAsset(name)).json()));
    } catch (error) {
      fill(element, errorNotice(error, load));
    }
  }
  load();
  return element;
}

/** Says where the figures below come from. @param {"stored" | "live"} source @param {Child[]} words */
export function origin(source, ...words) {
  const badge = source === "stored" ? "Stored, not computed now" : "Computed on this device";
  return h(
    "div",
    { class: `origin notice ${source === "stored" ? "none" : "clear"}`, "data-source": source },
    h("p", { class: "badge" }, badge),
    ...words,
  );
}

/** A command that wraps between its words, and not at their hyphens. @param {string} command */
export const commandLine = (command) =>
  h(
    "code",
    null,
    command.split(" ").map((word, i) => [i > 0 && " ", h("span", null, word)]),
  );

/** @param {string} label @param {(file: File) => void} onChoose @param {"primary"} [look] */
export function fileButton(label, onChoose, look) {
  const input = h("input", { type: "file", class: "visually-hidden" });
  input.addEventListener("change", () => {
    const file = input.files?.[0];
    input.value = ""; // So that the same file can be chosen again.
    if (file) onChoose(file);
  });
  return h("label", { class: `button file ${look ?? ""}` }, input, label);
}

/** The published rule's verdict. @param {boolean | null} flagged */
export const ruleVerdict = (flagged) =>
  h("span", { class: `badge ${flagged ? "flag" : "clear"}` }, flagged ? "Flagged" : "Not flagged");

/** @param {boolean} material */
export const sizeBadge = (material) =>
  h("span", { class: `badge ${material ? "flag" : "small"}` }, material ? "Material" : "Small");
