// The response, the cluster and the time.
import { MenuField, toggled } from "../../controls.jsx";
import { totalsOf, withResponse } from "./family.jsx";
import {
  byName,
  byTerm,
  columnOf,
  freeColumns,
  groupName,
  isRepeated,
  newGroup,
  timeOf,
  without,
} from "./terms.js";

/** @import { Choice } from "../../controls.jsx" */
/** @import { Props } from "../data.jsx" */

const MAX_LABELS = 11; // Of a text column that could be a rating.

/** @param {Props} props */
export function ResponseMenu({ bench, doc }) {
  const linear = doc.settings.family === "gaussian";
  const offered = doc.preview.columns.filter(
    ({ kind, distinct }) =>
      kind !== "text" || (distinct > 1 && distinct <= MAX_LABELS && !isRepeated(doc.picks)),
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
      if (column === columnOf(now, now.picks.response)) return { picks: { response, fixed } };
      const { settings, picks } = withResponse(now, column);
      return { settings, picks: { ...picks, response, fixed } };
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
