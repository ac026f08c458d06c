// A part of a result that Python has laid out, such as unusual rows or dropout.
import { PictureFigure } from "../chart.jsx";
import { Button, Disclosure, Section, Table } from "../widgets.jsx";
import { RepairTrial } from "./repair.jsx";

/** @import { Action, Section as Contents } from "../../python.js" */
/** @import { Subject } from "./subject.js" */

/** Buttons that follow some advice and check again. @param {{actions: Action[], subject: Subject, look?: "primary"}} props */
export const Actions = ({ actions, subject: { apply }, look }) =>
  apply &&
  actions.map(({ label, settings }) => (
    <Button look={look} onClick={() => apply(settings, label)}>
      {label}
    </Button>
  ));

/** @param {{section: Contents, subject: Subject}} props */
export function ResultSection({ section, subject }) {
  const { title, status, manual, paragraphs, tables, pictures, actions } = section;
  const repair = subject.result.scale?.repair;
  const offered = repair && actions.some(({ settings }) => settings.formula === repair.formula);
  const figures = pictures.length > 0 && (
    <div class="columns">
      {pictures.map((picture) => (
        <PictureFigure picture={picture} />
      ))}
    </div>
  );
  return (
    <Section title={title} name={manual} manual={manual}>
      {paragraphs.map((text) => (
        <p>{text}</p>
      ))}
      {tables.map((table) => (
        <Table {...table} captioned listed={table.rows.some((row) => row.join("").length > 40)} />
      ))}
      {figures && status === "clear" ? (
        <Disclosure summary="The plots">{figures}</Disclosure>
      ) : (
        figures
      )}
      {offered ? (
        <RepairTrial label="Try this scale" only={repair} subject={subject} />
      ) : (
        subject.apply &&
        actions.length > 0 && (
          <div class="row">
            <Actions actions={actions} subject={subject} />
          </div>
        )
      )}
    </Section>
  );
}
