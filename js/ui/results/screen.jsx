// The screen's findings, each with its picture, and the list of checks.
import { PictureFigure } from "../chart.jsx";
import { CodeBlock, Disclosure, ManualLink, Section, Table } from "../widgets.jsx";
import { ModelText } from "./model-text.jsx";
import { RepairTrial } from "./repair.jsx";

/** @import { Finding, Screen } from "../../python.js" */
/** @import { Subject } from "./subject.js" */

/** @param {{screen: Screen, subject: Subject}} props */
export function ScreenSection({ screen, subject }) {
  const rows = screen.checks.map(({ label, question, p_text, not_run }) => [
    label,
    <>
      {question}
      {not_run && <p class="hint">Not run. {not_run}</p>}
    </>,
    p_text,
  ]);
  return (
    <Section title="The screen" manual="the-screen">
      <p>These checks look for faults that the published rule can miss. {screen.summary}</p>
      {screen.findings.map((finding) => (
        <FindingCard key={finding.label} finding={finding} subject={subject} />
      ))}
      <Table
        caption="The screen’s checks"
        heads={["Check", "Question", "Family-wise p"]}
        align="<<>"
        rows={rows}
      />
      {screen.time && <p class="hint">Visits were ordered by {screen.time}.</p>}
    </Section>
  );
}

/** @param {{material: boolean}} props */
export const SizeBadge = ({ material }) => (
  <span class={`badge ${material ? "flag" : "small"}`}>{material ? "Material" : "Small"}</span>
);

/** @param {{finding: Finding, subject: Subject}} props */
function FindingCard({ finding, subject }) {
  const repair = finding.material && !finding.futile ? finding.repair : null;
  return (
    <article class="finding card" data-kind={finding.kind}>
      <div class="columns">
        <div class="stack">
          <div>
            <SizeBadge material={finding.material} />
            <h4>{finding.label}</h4>
          </div>
          <p>{finding.sentence}</p>
          <p>{finding.suggestion}</p>
          {repair && (
            <p>
              <ModelText model={repair} />
            </p>
          )}
          <ManualLink to={`methods.html#${finding.manual}`}>How this check works</ManualLink>
        </div>
        <PictureFigure picture={finding.picture} />
      </div>
      {repair && <RepairTrial label="Try this repair" only={repair} subject={subject} />}
      {finding.r && (
        <Disclosure summary="This repair as R code">
          <CodeBlock title="R" text={finding.r} />
        </Disclosure>
      )}
    </article>
  );
}
