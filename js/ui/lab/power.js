// Power for a design, filling in round by round: the sentences first, then the rates.
import { chart } from "../chart.js";
import { addStyles, fill, h } from "../dom.js";
import { count } from "../format.js";
import { kindName } from "../results/names.js";
import { button, disclosure, numeric, table } from "../widgets.js";
import { counted, failuresNotice, legend, percent, rateCurves, rateText } from "./rates.js";
import styles from "./rates.css";
import { createTask } from "./task.js";

/** @import { Kind, Progress } from "../../rfspeccheck.js" */
/** @import { Power } from "./types.js" */

/** "Almost always" must not rest on one or two data sets. */
const ROUNDS_FOR_WORDS = 5;
const SHARE = { label: "Share of variance", format: percent };
/** @type {Record<Kind, {label: string, format: (size: number) => string}>} */
const SIZES = {
  shape: SHARE,
  slope: SHARE,
  serial: { label: "Correlation", format: String },
  spread: { label: "Growth in the SD", format: (size) => `${size}×` },
  between: { label: "Share of variance", format: percent },
};

/** @param {HTMLElement} container @param {import("./power-offer.js").Design} design */
export function mountPower(container, design) {
  // The live panel may be inside <rf-spec-check>'s shadow root.
  addStyles(styles, /** @type {Document | ShadowRoot} */ (container.getRootNode()));
  /** @type {Power | undefined} */
  let latest;
  const task = createTask("Checking simulated data sets", draw);
  const words = h("div", { class: "power-words notice none" });
  const rates = createRates();
  const again = button("Start again", measure);

  function draw() {
    const { state } = task.element.dataset;
    again.hidden = state !== "stopped";
    words.hidden = !latest && state !== "running";
    rates.element.hidden = !latest;
    fill(words, sentences(latest, state));
    if (latest) rates.show(latest);
  }

  function measure() {
    container.focus({ preventScroll: true });
    latest = undefined;
    task.start(async ({ signal, advance, onProgress: onLoad }) => {
      /** @param {Progress} progress */
      function onProgress(progress) {
        onLoad(progress);
        if (progress.stage === "power") advance(progress.done, progress.total);
        if (progress.stage !== "round") return;
        latest = /** @type {Power} */ (progress.details);
        draw();
      }
      latest = await design.run({ signal, onProgress });
    });
  }

  design.signal.addEventListener("abort", task.stop);
  fill(container, task.element, h("div", { class: "row" }, again), words, rates.element);
  measure();
}

/** @param {Power | undefined} power @param {string | undefined} state */
function sentences(power, state) {
  if (power?.summary.length === 0)
    return h("p", null, "This model leaves no room for any fault that can be planted.");
  const rounds = power?.replicates ?? 0;
  const status = { running: "Provisional", done: "Result" }[String(state)] ?? "Stopped early";
  const basis = `${counted(rounds, "data set")} for each fault and size`;
  return [
    h("p", { class: "badge" }, rounds ? `${status}: ${basis}` : "Running"),
    power && rounds >= ROUNDS_FOR_WORDS
      ? h("ul", null, ...power.summary.map((sentence) => h("li", null, sentence)))
      : h("p", null, `The answer needs at least ${ROUNDS_FOR_WORDS} data sets for each.`),
    state !== "done" &&
      rounds >= ROUNDS_FOR_WORDS &&
      h(
        "p",
        { class: "hint" },
        "From an unfinished run these rates are rough: see the intervals below.",
      ),
  ];
}

function createRates() {
  /** @type {Map<Kind, ReturnType<typeof chart>>} */
  const charts = new Map();
  const panels = h("div", { class: "power-panels" });
  const caption = h("figcaption");
  const notes = h("div", { class: "stack tight" });
  const figures = h("div");
  const element = h(
    "div",
    { class: "stack" },
    h("figure", { class: "rates" }, legend(false), panels, caption),
    notes,
    disclosure("The rates as a table", figures),
  );

  /** @param {Power} power */
  function show({ rows, skipped }) {
    for (const [kind, own] of Map.groupBy(rows, (row) => row.kind)) {
      if (kind === "none") continue;
      const { label, format } = SIZES[kind];
      const points = own.map((row) => ({ ...row, x: format(row.size) }));
      const description = `${kindName(kind)}: detection by size. The table below has the figures.`;
      const drawing = rateCurves([{ title: kindName(kind), points }], label, description);
      const drawn = charts.get(kind) ?? chart(drawing);
      if (!charts.has(kind)) panels.append(drawn.element);
      charts.set(kind, drawn);
      drawn.show(drawing);
    }
    const [{ rule, screen }] = rows;
    caption.textContent =
      "How often each check finds the fault, with 95% intervals, in data simulated from the " +
      "fitted model with normal errors. The sentences go by the better of the two. With no " +
      `fault, the screen raised a false alarm in ${screen.hits} of ${screen.trials}, and the ` +
      `rule in ${rule.hits}.`;
    const left = /** @type {[Kind, string][]} */ (Object.entries(skipped));
    fill(
      notes,
      left.map(([kind, why]) =>
        h("p", { class: "hint" }, `${kindName(kind)}: not simulated. ${why}`),
      ),
      failuresNotice(rows),
    );
    fill(figures, tableOf(rows));
  }

  return { element, show };
}

/** @param {Power["rows"]} rows */
const tableOf = (rows) =>
  table(
    "Detection rates, with 95% intervals",
    ["Fault", ...["The published rule", "The screen", "Failed"].map(numeric)],
    rows.map(({ fault, rule, screen, failed }) => [
      fault[0].toUpperCase() + fault.slice(1),
      rateText(rule),
      rateText(screen),
      count(failed),
    ]),
  );
