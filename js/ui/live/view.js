// The page's first view: the live panel, running at once.
import { SINGLE_FILE } from "#manifest";
import { fill, h } from "../dom.js";
import { secondOpinion } from "../second-opinion.js";
import { embedCode } from "./embed-code.js";
import { createPanel } from "./panel.js";

/** @type {import("../../page.js").Mount} */
export function mount(container, engine) {
  const panel = createPanel(() => null, {
    engine,
    secondOpinion,
    onChange: () => embed?.refresh(),
  });
  const embed = SINGLE_FILE ? null : embedCode(panel.values);
  fill(container, h("div", { class: "stack loose" }, panel.element, embed?.element));
  panel.start();
}
