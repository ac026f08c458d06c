// The offer to repeat a result with statsmodels and scikit-learn. Nothing loads until it is taken.
import { askPeers, opinionIndex } from "../engine/opinion.js";
import { anySignal } from "../engine/promises.js";
import { fill, h } from "./dom.js";
import { fixed, significant } from "./format.js";
import { createRun } from "./run.js";
import { button, disclosure, numeric, table } from "./widgets.js";

/** @import { CallOptions, Result } from "../rfspeccheck.js" */

const STAGES = [
  { name: "download", label: "Download", doing: "Downloading the packages" },
  { name: "fit", label: "statsmodels", doing: "Fitting the model with statsmodels" },
  { name: "forest", label: "scikit-learn", doing: "Growing the forest with scikit-learn" },
];
const THREE_DECIMALS = ["Log-likelihood", "Observed R²"];

/**
 * Nothing, unless the result has both a fit and an R².
 * @param {Result} result
 * @param {object} view
 * @param {(options: CallOptions) => Promise<string>} view.writeCase
 * @param {AbortSignal} view.signal aborts when the result leaves the page
 */
export function secondOpinion({ fit, observed }, { writeCase, signal }) {
  if (!fit || observed == null) return null;
  const run = createRun({ stages: STAGES });
  const actions = h("div", { tabindex: -1 });
  const offer = () => fill(actions, button("Download and compare", start));

  function start() {
    const cancel = () => (run.cancel(), offer(), actions.focus());
    actions.focus({ preventScroll: true });
    actions.after(run.element);
    run.start({
      async call(options) {
        fill(actions, button("Cancel", cancel));
        const ended = anySignal(options.signal, signal);
        const caseText = await writeCase({ signal: ended });
        return askPeers(caseText, Number(observed), { ...options, signal: ended });
      },
      render: (parts) => (fill(actions), parts.map(partView)),
      onError: () => fill(actions),
    });
  }

  offer();
  const { host, origin } = opinionIndex();
  const element = disclosure(
    "A second opinion",
    h(
      "p",
      null,
      "Repeat the fit with statsmodels, and the observed R² with scikit-learn. This downloads " +
        "Python with those packages, pandas and SciPy, several tens of megabytes, from ",
      h("strong", null, origin === location.origin ? "this site" : host),
      ". They run in this browser, and your data is sent nowhere.",
    ),
    actions,
  );
  element.classList.add("second-opinion");
  return element;
}

/** @param {import("../engine/opinion.js").Part} part */
function partView({ name, rows, note }) {
  const cells = rows.map(([quantity, ...values]) => [
    quantity,
    ...values.map((value) => (THREE_DECIMALS.includes(quantity) ? fixed : significant)(value)),
  ]);
  return h(
    "div",
    { class: "stack tight" },
    rows.length > 0 && table(name, ["Quantity", numeric("This page"), numeric(name)], cells),
    h("p", null, note),
  );
}
