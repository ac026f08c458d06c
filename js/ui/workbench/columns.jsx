// The table of columns, where each one's name, type and missing codes can be changed.
import { useState } from "preact/hooks";
import { InputError } from "../../engine/errors.js";
import { Menu, TextBox } from "../controls.jsx";
import { count } from "../format.js";
import { Button, Table } from "../widgets.jsx";
import { missingCodes, typedCodes, withOptions, withRenamed } from "./recipe.js";

/** @import { Column } from "../../python.js" */
/** @import { ReadOptions } from "../../source.js" */
/** @import { Props } from "./data.jsx" */

const KINDS = Object.entries({ number: "Number", text: "Groups", date: "Date" });
const HEADS = ["Column", "Type", "First values", "Missing", "Missing code"];
const PAGE = 12;

/** @param {Props} props */
export function ColumnTable({ bench, doc }) {
  const [shown, setShown] = useState(PAGE);
  const { columns } = doc.preview;
  const rows = columns.slice(0, shown).map((column) => cellsOf(column, { bench, doc }));
  return (
    <div class="stack variables">
      <Table caption="Columns" heads={HEADS} align="<<<><" rows={rows} listed={false} />
      {columns.length > shown && (
        <div>
          <Button look="quiet" onClick={() => setShown(8 * shown)}>
            Show more columns ({count(columns.length - shown)} left)
          </Button>
        </div>
      )}
    </div>
  );
}

/** @param {Column} column @param {Props} props */
function cellsOf({ name, kind, examples, missing, doubt, sources }, { bench, doc }) {
  const numbersRows = sources.length === 0 && name !== doc.reshape?.time;
  const codes = new Set(sources.flatMap((source) => missingCodes(doc.options, source)));
  /** @param {string} label @param {keyof ReadOptions} option @param {() => unknown} value */
  const set = (label, option, value) =>
    bench.clean(label, ({ options }) => {
      const byColumn = Object.fromEntries(sources.map((source) => [source, value()]));
      return { options: withOptions(options, { [option]: byColumn }) };
    });
  /** @param {string} text */
  const rename = (text) =>
    text &&
    bench.clean(`Rename ${name}`, (now) => {
      const to = text.replace(/\s+/g, " ").replaceAll("`", "'").normalize();
      if (to !== name && [...now.preview.columns, ...now.preview.read].some((c) => c.name === to)) {
        throw new InputError(`Another column is named ${to}.`);
      }
      // A step that was still under way when the name was typed may have numbered the rows.
      const isMade = now.preview.columns.some((c) => c.name === name && c.sources.length === 0);
      if (!isMade || !now.reshape) {
        return { ...withRenamed(now, name, to), rename: { [name]: to } };
      }
      // The file's own id then has its name again.
      const old = now.preview.columns.find((column) => column.sources[0] === name);
      const reshape = { ...now.reshape, id: to, number_rows: true };
      return { reshape, rename: { [name]: to, ...(old && { [old.name]: name }) } };
    });
  return [
    sources[0] === name || numbersRows ? (
      <TextBox aria-label={`Name of ${name}`} value={name} onEnter={rename} />
    ) : (
      name
    ),
    <Menu
      aria-label={`Type of ${name}`}
      disabled={sources.length === 0}
      choices={KINDS}
      value={kind}
      onChange={(type) => set(`Change the type of ${name}`, "types", () => type)}
    />,
    <>
      <span class="first-values">{examples.join(", ")}</span>
      {doubt && (
        <span class="badge warning" title={doubt}>
          Doubtful cells
        </span>
      )}
    </>,
    count(missing),
    sources.length > 0 && (
      <TextBox
        aria-label={`Missing code of ${name}`}
        class="code"
        value={[...codes].join("; ")}
        onEnter={(text) =>
          set(`Change the missing codes of ${name}`, "missing", () => typedCodes(text))
        }
      />
    ),
  ];
}

/** Asks about a value such as -9, for the columns where it stands apart. @param {Props} props */
export function SuspectNotices({ bench, doc }) {
  const suspects = doc.preview.read.filter(({ suspect }) => suspect && !doc.real.includes(suspect));
  return [...Map.groupBy(suspects, ({ suspect }) => String(suspect))].map(([code, columns]) => {
    const names = columns.map(({ name }) => name);
    const yes = () =>
      bench.clean(`Treat ${code} as missing`, ({ options }) => {
        const codes = names.map((name) => [name, [...missingCodes(options, name), code]]);
        return { options: withOptions(options, { missing: Object.fromEntries(codes) }) };
      });
    const no = () =>
      bench.step(`Keep ${code} as a value`, (now) => ({ ...now, real: [...now.real, code] }));
    return (
      <div class="notice warning" key={code}>
        <p>
          Does {code} stand for a missing value in{" "}
          {names.length > 10 ? `${names.length} columns` : names.join(", ")}?
        </p>
        <div class="row">
          <Button onClick={yes}>Treat {code} as missing</Button>
          <Button onClick={no}>It is a real value</Button>
        </div>
      </div>
    );
  });
}
