// The first screen: the study, two answers, the leading questions, the picture of the means and one next step.
import { Chart } from "../chart.jsx";
import { meansDrawing } from "../means-drawing.js";
import { Table } from "../widgets.jsx";
import { TONES } from "./conclusions.jsx";
import { statusText } from "./headline.jsx";
import { Actions } from "./section.jsx";
import { StudyLine } from "./study.jsx";

/** @import { ComponentChildren as Children } from "preact" */
/** @import { Answer, MeansFigure, Verdict } from "../../python.js" */

/** @param {{question: string, verdict: Verdict, name: string}} props */
const VerdictCard = ({ question, verdict, name }) => (
  <div class={`notice ${name} ${verdict.status}`}>
    <p class="badge">{question}</p>
    <h3>{verdict.title}</h3>
    <p>{verdict.text}</p>
  </div>
);

/** @param {{answer: Answer}} props */
function Questions({ answer: { heads, lines } }) {
  const rows = lines.map(({ title, figures, p, evidence, checking, status, main }) => [
    main ? <strong>{title}</strong> : title,
    figures,
    p,
    evidence,
    <span class={`standing ${TONES[status] ?? ""}`}>{checking}</span>,
  ]);
  return <Table caption="The leading questions" heads={heads} align="<>><<" rows={rows} />;
}

/**
 * `figure` is undefined until it is known, and null if there is none. `children` follow the table.
 * @param {{answer: Answer, figure?: MeansFigure | null, subject: import("./subject.js").Subject, children?: Children}} props
 */
export function AnswerView({ answer, figure, subject, children }) {
  const { status } = subject.result.headline;
  const flagged = statusText({ status: answer.model.status, provisional: answer.provisional });
  // Sound conclusions from an imperfect model are the usual case, and no cause for alarm.
  const calm = answer.conclusions.status === "clear" && answer.model.status === "flag";
  return (
    <div class="headline answer stack" data-status={status}>
      <StudyLine subject={subject} />
      <div class="two-answers">
        <VerdictCard
          name="stand"
          question="Do the conclusions stand?"
          verdict={answer.conclusions}
        />
        <VerdictCard
          name="faults"
          question={`Does the model have faults? ${flagged}`}
          verdict={calm ? { ...answer.model, status: "small" } : answer.model}
        />
      </div>
      <div class={figure === null ? "stack" : "evidence"}>
        <div class="questions stack">
          {answer.lines.length > 0 && <Questions answer={answer} />}
          {answer.rest && <p class="hint">{answer.rest}</p>}
          {children}
        </div>
        {figure && (
          <figure>
            <Chart data={figure} draw={meansDrawing} />
            <figcaption>{figure.caption}</figcaption>
          </figure>
        )}
      </div>
      <div class="next row">
        <p>
          <strong>Next: </strong>
          {answer.next_step}
        </p>
        <Actions actions={answer.actions} subject={subject} />
      </div>
    </div>
  );
}
