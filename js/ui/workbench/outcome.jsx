// Step 3: a run, and then its result with the control for τ, the fit and the take-aways.
import { Slider } from "../controls.jsx";
import { Waiting } from "../results/headline.jsx";
import { PowerOffer } from "../results/power-offer.jsx";
import { ResultView } from "../results/result.jsx";
import { SecondOpinion } from "../results/second-opinion.jsx";
import { TaskStatus } from "../task-status.jsx";
import { FitSection } from "./fit.jsx";
import { ProblemAt } from "./problem.jsx";
import { MainTakeaways, Takeaways } from "./takeaways.jsx";

/** @import { Props } from "./data.jsx" */
/** @import { Run } from "./types.js" */

/** @param {Props} props */
export function OutcomeSection({ bench, doc }) {
  const [run, { task }] = [bench.shown.value, bench.runner];
  const state = task.state.value;
  if (!run && state === "idle") return <ProblemAt bench={bench} place="result" />;
  return (
    <section class="outcome stack" aria-label="Result" tabIndex={-1}>
      <h2>3. Result</h2>
      <div class="run" data-state={state}>
        <TaskStatus task={task} outcome={run?.outcome.value.result.headline.title} />
      </div>
      <ProblemAt bench={bench} place="result" />
      {run ? (
        <RunView key={run.byThreshold} bench={bench} doc={doc} run={run} />
      ) : (
        state === "running" && <Waiting task={task} />
      )}
    </section>
  );
}

/** @param {Props & {run: Run}} props */
function RunView({ bench, doc, run }) {
  const { runner } = bench;
  const subject = runner.subjectOf(run, doc.file);
  const { observed, threshold } = subject.result;
  const most = Math.max(0.3, threshold, Math.ceil(10 * Number(observed)) / 10 + 0.1);
  const afterRule = (
    <>
      <div class="threshold" hidden={runner.task.state.value === "running"}>
        <Slider
          label="Decide again with another threshold τ"
          {...{ min: 0, max: Math.min(0.99, most), step: 0.005, value: threshold }}
          onChange={(value) => runner.setThreshold(value, "result")}
        />
      </div>
      <SecondOpinion subject={subject} />
    </>
  );
  return (
    <ResultView
      subject={subject}
      task={runner.task}
      afterHeadline={<MainTakeaways bench={bench} doc={doc} run={run} />}
      afterRule={afterRule}
      power={<PowerOffer subject={subject} />}
    >
      <FitSection outcome={run.outcome.value} />
      <Takeaways bench={bench} doc={doc} run={run} />
    </ResultView>
  );
}
