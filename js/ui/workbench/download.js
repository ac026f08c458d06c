// Buttons that make a file and hand it to the browser.
import { messageOf } from "../../engine/errors.js";
import { h, saveFile } from "../dom.js";
import { button } from "../widgets.js";
import { writeSaved } from "./stored.js";

/** @import { Bench } from "./bench.js" */

/**
 * The file is named after the data, with this ending.
 * @param {Bench} bench @param {string} label @param {string} ending
 * @param {() => BlobPart | Promise<BlobPart>} make @param {"primary" | "quiet"} [look]
 */
export function downloadButton(bench, label, ending, make, look) {
  const problem = h("p", { class: "notice error", role: "alert" });
  async function go() {
    const stem = bench.source?.file.name.replace(/\.[^.]*$/, "") || "data";
    problem.remove();
    try {
      saveFile(stem + ending, await make());
    } catch (error) {
      problem.textContent = `The file could not be made. ${messageOf(error)}`;
      element.after(problem);
    }
  }
  const element = button(label, go, look);
  return element;
}

/** @param {Bench} bench @param {string} label @param {"quiet"} [look] */
export function saveButton(bench, label, look) {
  async function make() {
    await bench.ready();
    const text = await writeSaved(bench);
    bench.unsaved = false;
    return text;
  }
  const element = downloadButton(bench, label, "-analysis.json", make, look);
  element.title = "One file with your data, settings and results";
  return element;
}
