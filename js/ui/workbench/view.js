// "Your data": from a file to a report.
import { addStyles, fill, h } from "../dom.js";
import { Bench } from "./bench.js";
import { comparisonSection } from "./comparison.js";
import { dataSection } from "./data.js";
import { modelSection } from "./model.js";
import { createOpener } from "./opener.js";
import { outcomeSection } from "./outcome.js";
import styles from "./workbench.css";

/** @param {HTMLElement} container @param {import("../../engine/engine.js").Engine} engine */
export function mount(container, engine) {
  addStyles(styles);
  const bench = new Bench(engine);
  const opener = createOpener(bench, container);
  const outcome = outcomeSection(bench);
  const data = dataSection(bench, opener.reveal);
  const setup = h("div", { class: "setup" }, data, modelSection(bench, outcome.check));
  const work = h("div", { class: "stack loose" }, setup, outcome.element, comparisonSection(bench));
  work.hidden = true;
  bench.on("data", () => {
    const arriving = work.hidden;
    work.hidden = false;
    if (arriving) data.focus({ preventScroll: true });
  });

  addEventListener("beforeunload", (event) => bench.unsaved && event.preventDefault());
  container.className = "workbench stack loose";
  fill(container, opener.element, work);
}
