// Step 1: what was read from the file, and the ways to correct it.
import { useLayoutEffect, useRef } from "preact/hooks";
import { PictureFigure } from "../chart.jsx";
import { MenuField, named } from "../controls.jsx";
import { count } from "../format.js";
import { Button, Disclosure, List, Table } from "../widgets.jsx";
import { ColumnTable, SuspectNotices } from "./columns.jsx";
import { ProblemAt } from "./problem.jsx";
import { ReadingOptions } from "./reading-options.jsx";
import { layoutOf } from "./recipe.js";
import { Reshaping } from "./reshape.jsx";
import { relaid } from "./shelf.js";

/** @import { ReadOptions } from "../../source.js" */
/** @import { Bench } from "./bench.js" */
/** @typedef {{bench: Bench, doc: import("./types.js").Doc}} Props */

/** @param {Bench} bench @param {string} label @param {ReadOptions} layout @returns {Promise<boolean>} */
function relay(bench, label, layout) {
  const tryWith = (/** @type {ReadOptions} */ others) => relay(bench, label, others);
  const reading = { options: layout, tryWith };
  return bench.step(label, (doc, ask) => relaid(ask, doc, layout), { place: "data", reading });
}

/** @param {Props} props */
export function DataSection({ bench, doc }) {
  const { file, preview, plan, options, remark } = doc;
  const { sheet, sheets = [], format } = preview.layout;
  const [heads, ...firstRows] = preview.first_rows;
  const root = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    // The control that opened the data has just gone.
    if (!document.activeElement?.closest(".toolbar")) root.current?.focus({ preventScroll: true });
  }, [file]);

  /** @param {string} name @param {ReadOptions} changes */
  async function setOption(name, changes) {
    const now = await bench.settled();
    const layout = { ...layoutOf(now?.options ?? {}), ...changes };
    await relay(bench, `Change “${name}”`, layout);
  }
  const reset = () =>
    bench.clean("Undo all changes to the data", ({ options: { sheet, rename = {} } }) => ({
      options: { sheet },
      reshape: null,
      rename: Object.fromEntries(Object.entries(rename).map(([old, now]) => [now, old])),
    }));

  return (
    <section class="step stack" aria-label="Data" tabIndex={-1} ref={root}>
      <h2>1. Data</h2>
      <p class="file">
        <strong>{file.name}</strong>{" "}
        <span class="muted">
          {count(preview.n_rows)} rows, {count(preview.columns.length)} columns
        </span>
      </p>
      {sheets.length > 1 && (
        <MenuField
          label="Sheet"
          choices={named(sheets)}
          value={sheet}
          onChange={(name) => relay(bench, `Open sheet ${name}`, { sheet: name })}
        />
      )}
      <List items={[remark, ...preview.notes].filter(Boolean)} look="hint" />
      <ProblemAt bench={bench} place="data" />
      <SuspectNotices bench={bench} doc={doc} />
      <Reshaping key={file} bench={bench} doc={doc}>
        <ColumnTable bench={bench} doc={doc} />
        {plan.picture && <PictureFigure picture={plan.picture} />}
        <Disclosure summary="First rows">
          <Table caption="First rows" heads={heads} rows={firstRows} listed={false} />
        </Disclosure>
      </Reshaping>
      <Disclosure summary="Reading options">
        <ReadingOptions options={options} format={format} set={setOption} />
        <div>
          <Button look="quiet" onClick={reset}>
            Undo all changes to the data
          </Button>
        </div>
      </Disclosure>
    </section>
  );
}
