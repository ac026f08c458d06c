// The fixed effects, how their factors are coded, and which of them the user cares about.
import { Adder, Checkbox, Chips, MenuField, named, toggled } from "../../controls.jsx";
import { freeColumns, numbersOf, timeOf } from "./terms.js";

/** @import { Column } from "../../../python.js" */
/** @import { Choice } from "../../controls.jsx" */
/** @import { Props } from "../data.jsx" */

const MOST_CHIPS = 16;
const MOST_CROSSED = 10;

/** The terms that show as chips, and those that a menu adds. @param {Props["doc"]} doc */
function termsOffered(doc) {
  const [{ fixed }, free] = [doc.picks, freeColumns(doc)];
  /** @param {Column} column */
  const isGroups = ({ coded, name, term }) =>
    fixed.includes(`factor(${term})`) || (coded && name !== timeOf(doc)?.name);
  /** @param {Column} column @returns {Choice} */
  const asGroups = ({ term, name }) => [`factor(${term})`, `${name} (as groups)`];
  /** @param {Column} column @returns {Choice} */
  const asIs = (column) => [
    column.term,
    isGroups(column) ? `${column.name} (as a number)` : column.name,
  ];
  const usual = free.map((column) => (isGroups(column) ? asGroups(column) : asIs(column)));
  const few = free.filter(
    ({ kind, distinct }) => kind === "number" && distinct > 2 && distinct <= 20,
  );
  const other = few.map((column) => (isGroups(column) ? asIs(column) : asGroups(column)));

  const labels = new Map([...usual, ...other]);
  const mains = fixed.filter((term) => labels.has(term)).slice(0, MOST_CROSSED);
  const short = (/** @type {string} */ term) =>
    labels.get(term)?.replace(/ \(as (groups|a number)\)$/, "");
  const products = mains.flatMap((a, index) =>
    mains.slice(index + 1).map((b) => {
      const term = fixed.includes(`${b}:${a}`) ? `${b}:${a}` : `${a}:${b}`;
      return /** @type {Choice} */ ([term, `${short(a)} × ${short(b)}`]);
    }),
  );
  /** @type {Choice[]} */
  const curves = numbersOf(doc)
    .filter(({ term, distinct }) => fixed.includes(term) && distinct > 2)
    .map(({ term, name }) => [`I(${term}^2)`, `${name} squared`]);
  return [
    usual.slice(0, MOST_CHIPS),
    [...products, ...curves, ...other, ...usual.slice(MOST_CHIPS)],
  ];
}

/** @param {Props} props */
export function FixedPicker({ bench, doc }) {
  const { fixed } = doc.picks;
  const [usual, extras] = termsOffered(doc);
  /** @param {string} term @param {boolean} on */
  const toggle = (term, on) =>
    bench.pick(`${on ? "Add" : "Remove"} ${term}`, (picks) => ({
      fixed: toggled(picks.fixed, term, on),
    }));
  return (
    <Chips
      legend="Fixed effects"
      choices={[...usual, ...extras.filter(([term]) => fixed.includes(term))]}
      chosen={fixed}
      onToggle={toggle}
    >
      <Adder
        label="Add a term"
        choices={extras.filter(([term]) => !fixed.includes(term))}
        onChange={(term) => toggle(term, true)}
      />
    </Chips>
  );
}

/** @param {Props} props */
export function EffectsPicker({ bench, doc }) {
  const [{ effects }, offered] = [doc.settings, doc.plan.effects];
  if (offered.length + effects.length === 0) return null;
  /** @param {string} name @param {boolean} on */
  const toggle = (name, on) =>
    bench.change("Change the effects of interest", ({ settings }) => ({
      settings: { effects: toggled(settings.effects, name, on) },
    }));
  return (
    <Chips
      legend="Effects that you care about"
      choices={offered.filter(([name]) => effects.includes(name))}
      chosen={effects}
      onToggle={toggle}
    >
      {effects.length === 0 && <span class="hint">The usual questions, unless you name some.</span>}
      <Adder
        label="Name an effect"
        choices={offered.filter(([name]) => !effects.includes(name))}
        onChange={(name) => toggle(name, true)}
      />
    </Chips>
  );
}

/** @param {Props & {factor: Props["doc"]["plan"]["factors"][0], label?: string}} props */
export function ReferenceMenu({ bench, doc, factor: { column, levels }, label }) {
  const { reference } = doc.settings;
  /** @param {string} level */
  const choose = (level) =>
    bench.change(`Change the reference of ${column}`, ({ settings }) => ({
      settings: { reference: { ...settings.reference, [column]: level } },
    }));
  const value = Object.hasOwn(reference, column) ? reference[column] : levels[0];
  return (
    <MenuField
      label={label ?? `Reference of ${column}`}
      choices={named(levels)}
      value={value}
      onChange={choose}
    />
  );
}

/** @param {Props} props */
export const CodingPickers = ({ bench, doc }) =>
  doc.plan.factors.length > 0 && (
    <>
      <div class="fields">
        {doc.plan.factors.map((factor) => (
          <ReferenceMenu key={factor.column} bench={bench} doc={doc} factor={factor} />
        ))}
      </div>
      <Checkbox
        label="Sum contrasts: compare each level with the mean of all"
        checked={doc.settings.contrasts === "sum"}
        onChange={(on) =>
          bench.edit("Change the contrasts", { contrasts: on ? "sum" : "treatment" })
        }
      />
    </>
  );
