// What a factor's levels mean: their order, and which of a response's two is the event.
import { useLayoutEffect, useRef } from "preact/hooks";
import { MenuField, named } from "../../controls.jsx";
import { Button } from "../../widgets.jsx";

/** @import { Props } from "../data.jsx" */

const SOURCES = {
  given: "",
  labels: "Read from the labels.",
  rows: "Taken from each cluster’s own rows.",
  guess: "Only a guess: please check it.",
};

/** @param {Props["doc"]} doc */
export const isOrderInDoubt = ({ plan }) =>
  plan.orders.some(({ source, levels }) => source === "guess" && levels.length > 2);

/** It opens by itself for an order that is in doubt. @param {Props} props */
export function OrderPickers({ bench, doc }) {
  const { orders } = doc.plan;
  const box = useRef(/** @type {HTMLDetailsElement | null} */ (null));
  const inDoubt = isOrderInDoubt(doc);
  useLayoutEffect(() => {
    if (inDoubt) box.current?.setAttribute("open", "");
  }, [inDoubt]);
  if (orders.length === 0) return null;
  return (
    <details ref={box}>
      <summary>Order of levels</summary>
      <div class="stack">
        {orders.map((order) => (
          <OrderPicker key={order.column} bench={bench} doc={doc} order={order} />
        ))}
      </div>
    </details>
  );
}

/** @param {Props & {order: Props["doc"]["plan"]["orders"][0]}} props */
function OrderPicker({ bench, doc, order: { column, levels, source } }) {
  /** @param {string} label @param {(levels: string[]) => string[] | null} change */
  const set = (label, change) =>
    bench.clean(label, ({ options, plan }) => {
      const others = Object.entries(options.levels ?? {}).filter(([name]) => name !== column);
      const own = change(plan.orders.find((one) => one.column === column)?.levels ?? levels);
      const entries = own ? [...others, [column, own]] : others;
      return { options: { ...options, levels: Object.fromEntries(entries) } };
    });
  /** @param {string} level @param {number} place */
  const move = (level, place) =>
    set(`Change the order of ${column}`, (now) =>
      now.filter((other) => other !== level).toSpliced(place, 0, level),
    );
  const { reference } = doc.settings;
  const hint = [
    SOURCES[/** @type {keyof typeof SOURCES} */ (source)],
    Object.hasOwn(reference, column) &&
      `Whatever the order, the reference is ${reference[column]}.`,
  ]
    .filter(Boolean)
    .join(" ");
  return (
    <fieldset class="stack tight">
      <legend>Order of {column}</legend>
      {hint && <p class="hint">{hint}</p>}
      <div class="fields">
        {levels.map((level, place) => (
          <MenuField
            label={`Level ${place + 1}`}
            choices={named(levels)}
            value={level}
            onChange={(chosen) => move(chosen, place)}
          />
        ))}
      </div>
      {source === "guess" && (
        <div>
          <Button onClick={() => set(`Keep the order of ${column}`, (now) => now)}>
            This order is right
          </Button>
        </div>
      )}
      {Object.hasOwn(doc.options.levels ?? {}, column) && (
        <div>
          <Button look="quiet" onClick={() => set(`Reset the order of ${column}`, () => null)}>
            Find the order from the data
          </Button>
        </div>
      )}
    </fieldset>
  );
}

/** The other value is the response's reference level. @param {Props} props */
export function EventMenu({ bench, doc }) {
  if (!doc.plan.event) return null;
  const { column, levels, event } = doc.plan.event;
  /** @param {string} chosen */
  const choose = (chosen) =>
    bench.change("Change the event", ({ settings }) => ({
      settings: {
        reference: { ...settings.reference, [column]: levels[1 - levels.indexOf(chosen)] },
      },
    }));
  return (
    <MenuField
      label="Event"
      hint="The value that counts as yes"
      choices={named(levels)}
      value={event}
      onChange={choose}
    />
  );
}
