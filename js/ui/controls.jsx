// Labelled form controls.
import { useMemo, useState } from "preact/hooks";

/** @import { ComponentChildren as Children } from "preact" */
/** @typedef {[value: string, label: string]} Choice */
/** @typedef {{id?: string, "aria-describedby"?: string, "aria-label"?: string, class?: string, disabled?: boolean}} Marks */

let idCount = 0;
/** Preact's own `useId` counts afresh in each root, and each view of the page is one. */
const useId = () => useMemo(() => `rf-${++idCount}`, []);

/** @param {string[]} names @returns {Choice[]} */
export const named = (names) => names.map((name) => [name, name]);

/** @template T @param {T[]} list @param {T} value @param {boolean} on */
export const toggled = (list, value, on) => [
  ...list.filter((other) => other !== value),
  ...(on ? [value] : []),
];

/**
 * A control's value, and how to change it. What was entered shows until `onChange` has settled.
 * @template T @param {T} value @param {(value: T) => unknown} onChange @returns {[T, (value: T) => void]}
 */
function useEntered(value, onChange) {
  const [entered, setEntered] = useState(/** @type {{value: T} | null} */ (null));
  /** @param {T} chosen */
  async function enter(chosen) {
    const mine = { value: chosen };
    setEntered(mine);
    await onChange(chosen);
    setEntered((now) => (now === mine ? null : now));
  }
  return [entered ? entered.value : value, enter];
}

/** `children` makes the control from the attributes that tie it to its label and hint. @param {{label: string, hint?: Children, look?: string, children: (marks: Marks) => Children}} props */
export function Field({ label, hint, look = "", children }) {
  const id = useId();
  return (
    <div class={`field ${look}`}>
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** @typedef {{choices: Choice[], value: string | null | undefined, onChange: (value: string) => unknown}} MenuProps */

/** A select that also offers its present value. @param {MenuProps & Marks} props */
export function Menu({ choices, value, onChange, ...marks }) {
  const [chosen, choose] = useEntered(value ?? "", onChange);
  const known = choices.some(([choice]) => choice === chosen);
  const all = known ? choices : [[chosen, chosen || "Choose…"], ...choices];
  return (
    <select {...marks} value={chosen} onChange={(event) => choose(event.currentTarget.value)}>
      {all.map(([choice, label]) => (
        <option key={choice} value={choice}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** @param {MenuProps & {label: string, hint?: Children, look?: string}} props */
export const MenuField = ({ label, hint, look, ...menu }) => (
  <Field label={label} hint={hint} look={look}>
    {(marks) => <Menu {...menu} {...marks} />}
  </Field>
);

/** A menu that adds its choice to something else. @param {{label: string} & Omit<MenuProps, "value">} props */
export const Adder = ({ label, choices, onChange }) =>
  choices.length === 0 ? null : (
    <Menu
      aria-label={label}
      class="adder"
      choices={[["", `${label}…`], ...choices]}
      value=""
      onChange={(value) => value && onChange(value)}
    />
  );

/** @typedef {{value: string | number, onEnter: (text: string) => unknown, placeholder?: string, inputMode?: "decimal"}} TextProps */

/** Text that counts once it is entered. It shows as typed until `onEnter` has settled. @param {TextProps & Marks} props */
export function TextBox({ value, onEnter, ...rest }) {
  const [typed, setTyped] = useState(/** @type {string | null} */ (null));
  /** @param {string} text */
  async function enter(text) {
    if (text.trim() !== String(value)) await onEnter(text.trim());
    setTyped((now) => (now === text ? null : now));
  }
  return (
    <input
      type="text"
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      {...rest}
      value={typed ?? value}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onChange={(event) => enter(event.currentTarget.value)}
    />
  );
}

/** @param {TextProps & {label: string, hint?: Children, class?: string}} props */
export const TextField = ({ label, hint, ...box }) => (
  <Field label={label} hint={hint}>
    {(marks) => <TextBox {...box} {...marks} />}
  </Field>
);

/** @param {{label: string, checked: boolean, onChange: (checked: boolean) => unknown}} props */
export function Checkbox({ label, checked, onChange }) {
  const [on, set] = useEntered(checked, onChange);
  return (
    <label class="choice">
      <input type="checkbox" checked={on} onChange={(event) => set(event.currentTarget.checked)} />
      <span>{label}</span>
    </label>
  );
}

/**
 * Any number of choices. What is chosen is always among them.
 * @param {{legend: string, choices: Choice[], chosen: string[], onToggle: (value: string, on: boolean) => unknown, children?: Children}} props
 */
export function Chips({ legend, choices, chosen, onToggle, children }) {
  const all = new Map(choices);
  for (const value of chosen) if (!all.has(value)) all.set(value, value);
  return (
    <fieldset>
      <legend>{legend}</legend>
      <div class="chips">
        {[...all].map(([value, label]) => (
          <Checkbox
            key={value}
            label={label}
            checked={chosen.includes(value)}
            onChange={(on) => onToggle(value, on)}
          />
        ))}
        {children}
      </div>
    </fieldset>
  );
}

/** @param {MenuProps & {legend: string, look?: string}} props */
export function Radios({ legend, look = "radios", choices, value, onChange }) {
  const name = useId();
  const [chosen, choose] = useEntered(value ?? "", onChange);
  return (
    <fieldset class={look}>
      <legend>{legend}</legend>
      {choices.map(([choice, label]) => (
        <label class="choice">
          <input
            type="radio"
            name={name}
            checked={choice === chosen}
            onChange={() => choose(choice)}
          />
          <span>{label}</span>
        </label>
      ))}
    </fieldset>
  );
}

/**
 * A slider that shows its value. `onInput` follows the pointer, and `onChange` waits for its release.
 * @param {{label: string, min: number, max: number, step: number, value: number, onInput?: (value: number) => unknown, onChange?: (value: number) => unknown}} props
 */
export function Slider({ label, value, onInput, onChange, ...range }) {
  const [slid, setSlid] = useState(/** @type {number | null} */ (null));
  /** @param {number} chosen */
  async function release(chosen) {
    await onChange?.(chosen);
    setSlid((now) => (now === chosen ? null : now));
  }
  return (
    <Field label={label}>
      {(marks) => (
        <>
          <output aria-hidden>{slid ?? value}</output>
          <input
            type="range"
            {...marks}
            {...range}
            value={slid ?? value}
            onInput={(event) => (onInput ?? setSlid)(event.currentTarget.valueAsNumber)}
            onChange={(event) => release(event.currentTarget.valueAsNumber)}
          />
        </>
      )}
    </Field>
  );
}
