// Wide to long: pick the repeated columns, confirm their times, see the result.
import { useRef, useState } from "preact/hooks";
import { Chips, MenuField, TextField, named } from "../controls.jsx";
import { Button } from "../widgets.jsx";
import { applied, draftOf, ordered, reshapeOf } from "./draft.js";
import { SharedIds } from "./people.jsx";
import { groupTerms } from "./pickers/terms.js";

/** @import { Reshape } from "../../source.js" */
/** @import { Props } from "./data.jsx" */
/** @import { Draft } from "./draft.js" */

/** @param {Reshape} reshape */
function described({ columns, times }) {
  const spans = Object.values(columns)
    .filter(({ length }) => length)
    .map((names) => `${names[0]} to ${names.at(-1)}`);
  const listed = times.length > 12 ? [...times.slice(0, 4), "…", times.at(-1)] : times;
  return `${spans.join(" and ")}, at times ${listed.join(", ")}`;
}

/** What is said of the data's shape, then `children`, then the form. @param {Props & {children: import("preact").ComponentChildren}} props */
export function Reshaping({ bench, doc, children }) {
  const { reshape, preview, settings } = doc;
  const box = useRef(/** @type {HTMLDetailsElement | null} */ (null));
  const fresh = draftOf(doc);
  const basis = JSON.stringify([
    preview.layout,
    preview.read.length,
    reshape && fresh,
    fresh.measures,
  ]);
  const [edited, setEdited] = useState({ basis: "", draft: fresh });
  const draft = edited.basis === basis ? edited.draft : fresh;
  const latest = useRef(draft);
  latest.current = draft;
  /** @param {Partial<Draft>} changes */
  const edit = (changes) =>
    setEdited({ basis, draft: (latest.current = { ...latest.current, ...changes }) });

  async function apply() {
    const entered = latest.current;
    if (!(await bench.clean("Make the data long", (now) => applied(entered, now)))) return review();
    box.current?.removeAttribute("open");
    box.current?.closest("section")?.focus({ preventScroll: true });
  }
  function review() {
    box.current?.setAttribute("open", "");
    box.current?.querySelector("summary")?.focus();
  }

  return (
    <>
      {reshape ? (
        <div class="row">
          <p class="hint">Made long: {described(reshape)}.</p>
          <Button look="quiet" onClick={review}>
            Change
          </Button>
          <Button
            look="quiet"
            onClick={() => bench.clean("Make the data wide again", () => ({ reshape: null }))}
          >
            Make it wide again
          </Button>
        </div>
      ) : settings.formula ? null : preview.wide ? (
        <div class="notice">
          <p>
            This looks like wide data:{" "}
            {described(draft.measures[0].columns.length > 0 ? reshapeOf(draft, doc) : preview.wide)}
            . The model needs one row for each time.
          </p>
          <div class="row">
            <Button look="primary" onClick={apply}>
              Make it long
            </Button>
            <Button onClick={review}>Change columns or times</Button>
          </div>
        </div>
      ) : (
        groupTerms(doc.picks).length === 0 && (
          <div class="notice">
            <p>
              No column seems to say whose each row is. Is there one row for each person, with a
              column for each time?
            </p>
            <div>
              <Button onClick={review}>Choose the repeated columns</Button>
            </div>
          </div>
        )
      )}
      <SharedIds bench={bench} doc={doc} />
      {children}
      <details ref={box}>
        <summary>Wide to long</summary>
        <DraftForm
          draft={ordered(draft, doc)}
          names={preview.read.map(({ name }) => name)}
          edit={edit}
          apply={apply}
        />
      </details>
    </>
  );
}

/** @param {{draft: Draft, names: string[], edit: (changes: Partial<Draft>) => void, apply: () => unknown}} props */
function DraftForm({ draft, names, edit, apply }) {
  const { measures, times } = draft;
  const all = [...names.keys()];
  const free = all.filter((at) => !measures.some(({ columns }) => columns.includes(at)));
  const namesAt = (/** @type {number[]} */ positions) => positions.map((at) => names[at]);
  const ids = namesAt(free);
  /** The other measures' columns that will share a row with this one of the first. @param {number} index */
  const partnersOf = (index) => {
    const others = measures.slice(1).flatMap(({ columns }) => columns[index] ?? []);
    return others.length > 0 && `With ${namesAt(others).join(", ")}`;
  };
  return (
    <div class="stack">
      <p class="hint">Tick the columns that hold the same measure at different times.</p>
      {measures.map(({ name, columns }, index) => {
        const suffix = index ? ` of measure ${index + 1}` : "";
        /** @param {Partial<Draft["measures"][0]>} changes */
        const set = (changes) =>
          edit({ measures: measures.with(index, { name, columns, ...changes }) });
        return (
          <>
            <Chips
              legend={`Repeated columns${suffix}`}
              choices={named(
                namesAt(all.filter((at) => free.includes(at) || columns.includes(at))),
              )}
              chosen={namesAt(columns)}
              onToggle={(column, on) =>
                set({
                  columns: all.filter((at) => (names[at] === column ? on : columns.includes(at))),
                })
              }
            />
            <div class="fields">
              <TextField
                label={index ? `Name${suffix}` : "Name of the measure"}
                value={name}
                onEnter={(text) => set({ name: text })}
              />
            </div>
          </>
        );
      })}
      <div class="fields narrow">
        {measures[0].columns.map((at, index) => (
          <TextField
            key={at}
            label={`Time of ${names[at]}`}
            hint={partnersOf(index)}
            value={times[at] || index + 1}
            onEnter={(text) => edit({ times: { ...times, [at]: text } })}
          />
        ))}
      </div>
      <div class="fields">
        <TextField
          label="Name of the time column"
          value={draft.time}
          onEnter={(time) => edit({ time })}
        />
        <MenuField
          label="Each row’s id"
          choices={[["", "Number the rows"], ...named(ids)]}
          value={ids.includes(names[draft.id]) ? names[draft.id] : ""}
          onChange={(name) => edit({ id: names.indexOf(name) })}
        />
      </div>
      <div class="row">
        <Button look="primary" onClick={apply}>
          Reshape
        </Button>
        <Button
          look="quiet"
          onClick={() =>
            edit({ measures: [...measures, { name: `value${measures.length + 1}`, columns: [] }] })
          }
        >
          Add another measure
        </Button>
        {measures.length > 1 && (
          <Button look="quiet" onClick={() => edit({ measures: measures.slice(0, -1) })}>
            Remove the last measure
          </Button>
        )}
      </div>
    </div>
  );
}
