// Each effect as fitted and as checked: a table, an interval plot, and what they mean.
import { Chart } from "../chart.jsx";
import { intervalPlot } from "../drawings.js";
import { Disclosure, List, Section, Table } from "../widgets.jsx";

/** @type {Record<string, string>} */
export const TONES = { changes: "flag", fragile: "small", assumes: "small", unchecked: "none" };
const MOST_UNFOLDED = 2;

/** @param {{conclusions: import("../../python.js").Conclusions}} props */
export function ConclusionsSection({ conclusions }) {
  const { table, rows, terms, bases, summary } = conclusions;
  const every = [...rows, ...terms];
  const tones = new Map(every.map(({ status, status_text }) => [status_text, TONES[status]]));
  const cells = table.rows.map((row, index) => {
    // A result that an earlier release saved has no list of questions.
    const status = conclusions.questions?.[index].status;
    const tone = status ? TONES[status] : tones.get(row[row.length - 1]);
    return [...row.slice(0, -1), <span class={`standing ${tone ?? ""}`}>{row.at(-1)}</span>];
  });
  /** @param {string} wanted */
  const sentences = (wanted) =>
    every.filter(({ status }) => status === wanted).map(({ sentence }) => sentence);
  const moved = sentences("moves");
  return (
    <Section
      title="Every question, as fitted and as checked"
      name="conclusions"
      manual="conclusions"
    >
      {every.length === 0 ? <p>{summary}</p> : <Table {...table} rows={cells} captioned />}
      {rows.length > 0 && (
        <figure>
          <Chart data={conclusions} draw={intervalPlot} />
        </figure>
      )}
      <List items={Object.keys(TONES).flatMap(sentences)} />
      {moved.length > MOST_UNFOLDED ? (
        <Disclosure summary={`How the figures move for ${moved.length} results`}>
          <List items={moved} />
        </Disclosure>
      ) : (
        <List items={moved} />
      )}
      {bases.map((basis) => (
        <p class="hint">{basis}</p>
      ))}
    </Section>
  );
}
