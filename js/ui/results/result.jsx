// A result from top to bottom, as the live panel, the workbench and the report all show it.
import { List, Section } from "../widgets.jsx";
import { ConclusionsSection } from "./conclusions.jsx";
import { Headline } from "./headline.jsx";
import { RepairSection } from "./repair.jsx";
import { RULE_TITLE, RuleSection } from "./rule.jsx";
import { ScreenSection } from "./screen.jsx";
import { Actions, ResultSection } from "./section.jsx";

/** @import { ComponentChildren as Children } from "preact" */

/**
 * @param {object} props
 * @param {import("./subject.js").Subject} props.subject
 * @param {import("../task.js").Task} [props.task] the one that is drawing this result's null
 * @param {boolean} [props.ruleFirst]
 * @param {string[]} [props.notes] besides the result's own
 * @param {Children} [props.afterHeadline]
 * @param {Children} [props.afterRule]
 * @param {Children} [props.power]
 * @param {Children} [props.children] at the end
 */
export function ResultView(props) {
  const { subject, task, ruleFirst, notes = [] } = props;
  const { result } = subject;
  const { screen, fit, conclusions } = result;
  const advice = result.headline.actions;
  /** A section that the headline acts on comes before the screen. @param {boolean} leading */
  const sections = (leading) =>
    result.sections
      .filter(({ actions }) => actions.some(({ label }) => label === advice[0]?.label) === leading)
      .map((section) => <ResultSection key={section.title} section={section} subject={subject} />);
  const allNotes = new Set([
    ...notes,
    ...[result, fit, screen].flatMap((part) => part?.notes ?? []),
  ]);
  const rule =
    result.observed == null ? (
      <Section title={RULE_TITLE}>
        <p>It did not run. {result.rule_not_run}</p>
      </Section>
    ) : (
      <RuleSection result={result} task={task}>
        {props.afterRule}
      </RuleSection>
    );
  return (
    <div class="results stack loose">
      <Headline headline={result.headline}>
        <Actions actions={advice} subject={subject} look="primary" />
      </Headline>
      {props.afterHeadline}
      {ruleFirst && rule}
      {conclusions && <ConclusionsSection conclusions={conclusions} />}
      {sections(true)}
      {screen && <ScreenSection screen={screen} subject={subject} />}
      <RepairSection subject={subject} />
      {sections(false)}
      {props.power}
      {!ruleFirst && rule}
      {allNotes.size > 0 && (
        <Section title="Notes">
          <List items={[...allNotes]} />
        </Section>
      )}
      {props.children}
    </div>
  );
}
