// The response and its family, the cluster and the time.
import { MenuField, toggled } from "../../controls.jsx";
import { FAMILIES } from "../../settings.js";
import {
  byName,
  byTerm,
  columnOf,
  freeColumns,
  groupName,
  isRepeated,
  newGroup,
  numbersOf,
  timeOf,
  without,
} from "./terms.js";

/** @import { Column, Settings } from "../../../python.js" */
/** @import { Choice } from "../../controls.jsx" */
/** @import { Props } from "../data.jsx" */
/** @import { Doc } from "../types.js" */

/** @param {Props} props */
export function ResponseMenu({ bench, doc }) {
  const linear = doc.settings.family === "gaussian";
  const offered = doc.preview.columns.filter(
    ({ kind, distinct }) => kind !== "text" || (distinct === 2 && !isRepeated(doc.picks)),
  );
  const base = columnOf(doc, doc.picks.response);
  /** @type {Choice[]} */
  const logged =
    base && base.kind !== "text" && linear ? [[`log(${base.term})`, `log of ${base.name}`]] : [];
  /** @param {string} response */
  const choose = (response) =>
    bench.change("Change the response", (now) => {
      const column = columnOf(now, response);
      const fixed = without(now, now.picks.fixed, column);
      if (column?.kind !== "text") return { picks: { response, fixed } };
      return {
        picks: { response, fixed, correlation: null, variance: null },
        settings: { family: "binomial" },
      };
    });
  return (
    <MenuField
      label="Response"
      hint="What was measured"
      choices={[...byTerm(offered), ...logged]}
      value={totalsOf(doc) && base ? base.term : doc.picks.response}
      onChange={choose}
    />
  );
}

/** @param {Props} props */
export function FamilyMenu({ bench, doc }) {
  /** @param {string} name */
  const choose = (name) =>
    bench.change("Change the kind of response", (now) => {
      const family = /** @type {Settings["family"]} */ (name);
      const response = columnOf(now, now.picks.response)?.term ?? now.picks.response;
      const offsets = FAMILIES[family].counts ? now.picks.offsets : [];
      return {
        settings: { family, weights: null },
        picks: { response, offsets, correlation: null, variance: null },
      };
    });
  return (
    <>
      <MenuField
        label="Kind of response"
        choices={Object.entries(FAMILIES).map(([name, { offer }]) => [name, offer])}
        value={doc.settings.family}
        onChange={choose}
      />
      {doc.settings.family === "binomial" && <TotalsMenu bench={bench} doc={doc} />}
      {FAMILIES[doc.settings.family].counts && <ExposureMenu bench={bench} doc={doc} />}
    </>
  );
}

/** @param {Column} events @param {Column} totals */
const outOf = ({ term }, totals) => `cbind(${term}, ${totals.term} - ${term})`;

/** The column of totals, if the response is written as events out of one. @param {Doc} doc */
function totalsOf(doc) {
  const events = columnOf(doc, doc.picks.response);
  return events && numbersOf(doc).find((totals) => outOf(events, totals) === doc.picks.response);
}

/** @param {Props} props */
function TotalsMenu({ bench, doc }) {
  const [events, totals] = [columnOf(doc, doc.picks.response), totalsOf(doc)];
  if (!events || events.kind === "text" || !(totals || events.term === doc.picks.response)) {
    return null;
  }
  const offered = freeColumns(doc).filter(({ kind }) => kind === "number");
  /** @param {string} term */
  const choose = (term) =>
    bench.pick("Change the totals", () => {
      const column = columnOf(doc, term);
      return { response: column ? outOf(events, column) : events.term };
    });
  return (
    <MenuField
      label="Out of"
      choices={[["", "One trial in each row"], ...byTerm(offered)]}
      value={totals?.term ?? ""}
      onChange={choose}
    />
  );
}

/** @param {Props} props */
function ExposureMenu({ bench, doc }) {
  const offered = freeColumns(doc).filter(({ kind }) => kind === "number");
  /** @type {Choice[]} */
  const logs = offered.map(({ term, name }) => [`log(${term})`, name]);
  return (
    <MenuField
      label="Exposure, if it is a rate"
      choices={[["", "None"], ...logs]}
      value={doc.picks.offsets.join(" + ")}
      onChange={(log) => bench.pick("Change the exposure", () => ({ offsets: log ? [log] : [] }))}
    />
  );
}

/** @param {Props} props */
export function TimeMenu({ bench, doc }) {
  /** The new time takes the old one's place in the model. @param {string} name */
  const choose = (name) =>
    bench.change("Change the time", (now) => {
      const [before, after] = [timeOf(now), now.preview.columns.find((c) => c.name === name)];
      const [settings, { fixed }] = [{ time: name || null }, now.picks];
      if (!after || without(now, fixed, after).length < fixed.length) return { settings };
      return before
        ? { settings, rename: { [before.name]: name } }
        : { settings, picks: { fixed: [after.term, ...fixed] } };
    });
  const offered = freeColumns(doc).filter(({ kind }) => kind !== "text");
  return (
    <MenuField
      label="Time"
      hint="When"
      choices={[["", "None"], ...byName(offered)]}
      value={doc.settings.time}
      onChange={choose}
    />
  );
}

/** @param {Props & {index: number, label: string, hint?: string}} props */
export function GroupMenu({ bench, doc, index, label, hint }) {
  const { groups, response } = doc.picks;
  const own = groups[index]?.columns ?? [];
  const outer = groups.filter(({ columns }) => own.length > 0 && !columns.includes(own[0]));
  const singles = doc.preview.columns.filter((column) => column !== columnOf(doc, response));
  const options = [
    ...singles.map(({ term }) => [term]),
    ...outer.map(({ columns }) => [own[0], ...columns]),
    ...(own.length > 0 ? [own] : []),
  ];
  /** @param {string} value */
  const choose = (value) =>
    bench.pick("Change a grouping factor", ({ groups, fixed }) => {
      const columns = JSON.parse(value);
      const group = { ...(groups[index] ?? newGroup(columns)), columns };
      return {
        groups: groups.toSpliced(index, 1, group),
        fixed: columns[1] ? fixed : toggled(fixed, columns[0], false),
      };
    });
  return (
    <MenuField
      label={label}
      hint={own.length > 1 ? "Each combination is a group" : hint}
      choices={[...new Map(options.map((terms) => [JSON.stringify(terms), groupName(doc, terms)]))]}
      value={own.length > 0 ? JSON.stringify(own) : ""}
      onChange={choose}
    />
  );
}
