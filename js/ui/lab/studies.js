// The simulation studies: our stored run, and the visitor's own beside it.
import { STUDIES } from "#manifest";
import { fill, h, saveFile } from "../dom.js";
import { count } from "../format.js";
import { button } from "../widgets.js";
import { commandLine, fileButton, origin, withStored } from "./parts.js";
import { counted } from "./rates.js";
import { commandOf, valuesOf } from "./study-command.js";
import { createStudyForm } from "./study-form.js";
import { createStudyResults } from "./study-results.js";
import { StudyRun } from "./study-run.js";
import { createTask } from "./task.js";

/** @import { Engine } from "../../engine/engine.js" */
/** @import { Reporter } from "./task.js" */
/** @import { Study } from "./types.js" */

const FILE_NAME = "study.jsonl";
/** Less work than this is quicker to do again than to be asked about. */
const WORTH_KEEPING_MS = 30_000;
const LOSE_WORK = "Your run has not been downloaded. Replace it?";

/** @param {Engine} engine */
export const studiesView = (engine) =>
  withStored("stored_study.json", (stored) => createStudies(engine, stored));

/** @param {(name: string) => void} onChoose */
function studyPicker(onChoose) {
  const cards = Object.entries(STUDIES).map(([value, { label, description }]) =>
    h(
      "label",
      null,
      h("input", { type: "radio", name: "lab-study", value, onchange: () => onChoose(value) }),
      h("strong", null, label),
      h("span", { class: "hint" }, description),
    ),
  );
  const legend = h("legend", { class: "visually-hidden" }, "Study");
  return h("fieldset", null, legend, h("div", { class: "study-cards" }, cards));
}

/** @param {Study} study @param {boolean} isStored */
function originOf(study, isStored) {
  const command = commandOf(study);
  const size = `${counted(study.cells.length, "cell")} with ${counted(study.replicates, "replicate")} each`;
  const words = isStored
    ? `Our own run of ${size}. This command made it:`
    : `Your run of ${size}.${command ? " This command repeats it, or goes on from the downloaded file:" : ""}`;
  const flags = isStored ? "--json" : `--save ${FILE_NAME}`;
  return origin(
    isStored ? "stored" : "live",
    h("p", null, words),
    command && commandLine(`${command} ${flags}`),
  );
}

/** @param {Engine} engine @param {Study} stored */
function createStudies(engine, stored) {
  let name = stored.cells[0].study;
  /** @type {StudyRun | undefined} */
  let run;
  let wantsOwn = false;
  /** What the banner describes. @type {object | undefined} */
  let described;

  const picker = studyPicker(choose);
  const form = createStudyForm(stored, () => begin("lab.plan", form.read));
  const results = createStudyResults();
  const task = createTask("Running replicates", draw);
  const banner = h("div");
  const held = h("p", { class: "held" });
  const resume = button("Resume", () => start(carryOn), "primary");
  const swap = button("", () => {
    wantsOwn = !showsOwn();
    if (run && wantsOwn) choose(ownStudy(run));
    draw();
  });
  const actions = h("div", { class: "row" }, held, resume, button("Download", download), swap);

  /** @param {StudyRun} run */
  const ownStudy = ({ study: { cells } }) =>
    valuesOf(cells, "study").includes(name) ? name : cells[0].study;
  const showsOwn = () => wantsOwn && run !== undefined && ownStudy(run) === name;
  const wouldLoseWork = () => (run?.unsavedMs ?? 0) > WORTH_KEEPING_MS;

  function draw() {
    const own = showsOwn() ? run : undefined;
    const study = own?.study ?? stored;
    if (described !== (own ?? stored)) fill(banner, originOf(study, !own));
    described = own ?? stored;
    results.show(study, name);
    actions.hidden = !run;
    if (!run) return;
    const { done, total } = run.study;
    held.textContent = `${count(done)} of ${count(total)} replicates`;
    held.hidden = task.isRunning();
    resume.hidden = task.isRunning() || done === total;
    swap.textContent = own ? "Show the stored run" : "Show your run";
  }

  /** @param {string} chosen */
  function choose(chosen) {
    if (chosen !== name || !described) form.setStudy(chosen);
    name = chosen;
    for (const input of picker.querySelectorAll("input")) input.checked = input.value === name;
    draw();
  }

  /** @param {(reporter: Reporter) => Promise<unknown>} job */
  function start(job) {
    task.start(job);
    task.element.focus();
  }

  /** @param {Reporter} reporter */
  const carryOn = async (reporter) => run?.resume(reporter, draw);

  /** The run that is there stays until the new one is known to be valid. @param {"lab.plan" | "lab.reopen"} operation @param {() => object} args */
  function begin(operation, args) {
    if (wouldLoseWork() && !confirm(LOSE_WORK)) return;
    /** Retry must go on from where it failed. @type {StudyRun | undefined} */
    let made;
    start(async (reporter) => {
      run = made ??= await StudyRun.from(engine, operation, args(), reporter);
      wantsOwn = true;
      choose(ownStudy(run));
      await carryOn(reporter);
    });
  }

  function download() {
    if (!run) return;
    saveFile(FILE_NAME, run.saved);
    run.unsavedMs = 0;
  }

  addEventListener("beforeunload", (event) => wouldLoseWork() && event.preventDefault());
  choose(name);
  const reopen = fileButton("Open a saved study", (file) => begin("lab.reopen", () => ({ file })));
  return [
    picker,
    h(
      "div",
      { class: "lab-layout" },
      h("div", { class: "plan stack" }, h("h2", null, "Run it yourself"), form.element, reopen),
      h("div", { class: "study stack" }, banner, task.element, actions, results.element),
    ),
  ];
}
