// A paper's tables: on show, to paste into Word, and as files.
import { CopyButton, Table } from "../widgets.jsx";
import { DownloadButton } from "./download.jsx";

/** @import { PaperTable } from "../../python.js" */

/** @param {{table: PaperTable}} props */
export function PaperTableView({ table }) {
  const { caption, heads, align, note } = table;
  const rows = table.rows.map((row) =>
    row.length > 1 ? row : [<em>{row[0]}</em>, ...heads.slice(1).map(() => "")],
  );
  return (
    <div class="stack tight">
      <Table {...{ caption, heads, align, rows }} captioned />
      <p class="hint">{note}</p>
    </div>
  );
}

/** @param {{bench: import("./bench.js").Bench, tables: PaperTable[]}} props */
export const PaperTables = ({ bench, tables }) =>
  tables.map((table) => {
    const { name, heads, rows } = table;
    /** @param {string} label @param {string} suffix @param {() => BlobPart | Promise<BlobPart>} make */
    const file = (label, suffix, make) => (
      <DownloadButton
        {...{ bench, label, make }}
        look="quiet"
        name={`The ${name} table as ${label}`}
        ending={`-${name}.${suffix}`}
      />
    );
    return (
      <div class="paper-table stack tight">
        <div class="row spread">
          <h4>Table of the {name}</h4>
          <div class="row">
            <CopyButton
              look="quiet"
              text={() => [heads, ...rows].map((row) => row.join("\t")).join("\n")}
              html={table.html}
            >
              Copy the {name} table
            </CopyButton>
            {file("Word", "docx", async () => (await import("./word.js")).wordFileOf(table))}
            {file("LaTeX", "tex", () => table.latex)}
            {file("CSV", "csv", () => table.csv)}
          </div>
        </div>
        <PaperTableView table={table} />
      </div>
    );
  });
