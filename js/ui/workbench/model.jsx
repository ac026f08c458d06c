// Step 2: the model, as pickers and as a formula, and what a run of it would use.
import { useRef, useState } from "preact/hooks";
import { InputError } from "../../engine/errors.js";
import { Field, Radios } from "../controls.jsx";
import { Button, Disclosure } from "../widgets.jsx";
import { MODES, inMode, modeOf } from "./modes.js";
import { ErrorPickers } from "./pickers/errors.jsx";
import { EffectsPicker, FixedPicker } from "./pickers/fixed.jsx";
import { LeftOut } from "./pickers/left-out.jsx";
import { OrderPickers } from "./pickers/levels.jsx";
import { MoreOptions } from "./pickers/options.jsx";
import { FamilyMenu, RatingOrder } from "./pickers/family.jsx";
import { RandomPickers } from "./pickers/random.jsx";
import { ResidualPickers } from "./pickers/residuals.jsx";
import { GroupMenu, ResponseMenu, TimeMenu } from "./pickers/roles.jsx";
import { TrialPickers } from "./pickers/trial.jsx";
import { ProblemAt, QuestionNotice, answerer } from "./problem.jsx";

/** @import { Props } from "./data.jsx" */

const TYPING_PAUSE_MS = 450;

/** @param {Props} props */
export function ModelSection(props) {
  const { bench, doc } = props;
  const plan = useRef(/** @type {HTMLDivElement | null} */ (null));
  const mode = modeOf(doc);

  async function check() {
    if (!(await bench.runner.check())) return plan.current?.focus();
    requestAnimationFrame(() => {
      const outcome = /** @type {HTMLElement | null} */ (document.querySelector(".outcome"));
      outcome?.focus({ preventScroll: true });
      outcome?.scrollIntoView();
    });
  }

  return (
    <form class="step stack card" aria-label="Model" onSubmit={(event) => event.preventDefault()}>
      <h2>2. Model</h2>
      <Radios
        legend="What to check"
        look="modes"
        choices={Object.entries(MODES)}
        value={mode}
        onChange={(chosen) =>
          bench.step("Change the kind of model", (now, ask) => inMode(ask, now, chosen))
        }
      />
      {mode === "residuals" ? (
        <ResidualPickers {...props} />
      ) : (
        <>
          {mode === "repeated" ? (
            <TrialPickers {...props} />
          ) : (
            <div class="fields">
              <ResponseMenu {...props} />
              <GroupMenu {...props} index={0} label="Cluster" hint="Who was measured" />
              <TimeMenu {...props} />
            </div>
          )}
          {mode === "mixed" && (
            <div class="fields wide">
              <FamilyMenu {...props} />
            </div>
          )}
          <RatingOrder {...props} />
          <FixedPicker {...props} />
          <OrderPickers {...props} />
          <RandomPickers {...props} />
          {doc.settings.family === "gaussian" && <ErrorPickers {...props} />}
          <FormulaBox {...props} check={check} />
          <EffectsPicker {...props} />
          <LeftOut {...props} />
        </>
      )}
      <Disclosure summary="More options">
        <MoreOptions {...props} />
      </Disclosure>
      <div class="stack tight plan" aria-live="polite" tabIndex={-1} ref={plan}>
        <ProblemAt bench={bench} place="model" />
        <PlanText {...props} />
      </div>
      <div class="go">
        <Button look="primary" onClick={check}>
          Check the {mode === "residuals" ? "residuals" : "model"}
        </Button>
      </div>
    </form>
  );
}

/** The pickers follow the typing, and one Undo takes back all of it. @param {Props & {check: () => unknown}} props */
function FormulaBox({ bench, doc, check }) {
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  const typing = useRef({ timer: 0, text: "", continues: false }).current;
  const { formula } = doc.settings;

  /** @param {boolean} finished */
  async function send(finished) {
    const { timer, text, continues } = typing;
    clearTimeout(timer);
    Object.assign(typing, { timer: 0, continues: !finished });
    await (timer
      ? bench.change("Edit the formula", () => ({ settings: { formula: text } }), { continues })
      : bench.settled());
    if (finished && !typing.timer) setTyped(null);
  }
  /** @param {string} text */
  function type(text) {
    setTyped(text);
    clearTimeout(typing.timer);
    Object.assign(typing, { text, timer: setTimeout(() => send(false), TYPING_PAUSE_MS) });
  }
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    send(true);
    check();
  }
  const hint =
    "Written by your choices above. You can also edit it, or paste a call of R, such as lmer(…).";
  return (
    <Field label="Formula" hint={hint}>
      {(marks) => (
        <textarea
          {...marks}
          class="formula"
          rows={2}
          spellcheck={false}
          autocapitalize="off"
          autocomplete="off"
          placeholder="y ~ time + (1 | id)"
          aria-invalid={doc.plan.error?.details.source === formula}
          value={typed ?? formula}
          onInput={(event) => type(event.currentTarget.value)}
          onBlur={() => send(true)}
          onKeyDown={onKeyDown}
        />
      )}
    </Field>
  );
}

/** @param {Props} props */
function PlanText({ bench, doc: { plan, preview, settings } }) {
  if (plan.error) {
    const error = new InputError(plan.error.message, plan.error.details);
    return <QuestionNotice error={error} retry={() => {}} answer={answerer(bench)} />;
  }
  const todo =
    preview.wide && !settings.formula && settings.residual === null
      ? "First make the data long, in step 1."
      : plan.todo;
  if (todo) return <p class="notice">{todo}</p>;
  return (
    <>
      <p class="rows">{plan.rows}</p>
      <p class="hint">{plan.notes.join(" ")}</p>
    </>
  );
}
