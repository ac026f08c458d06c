// The parts of a result that are a click away. Those that were opened stay open for the next model.
import { signal } from "@preact/signals";
import { useContext } from "preact/hooks";
import { Button, Printed } from "../widgets.jsx";

const chosen = signal(/** @type {Record<string, boolean>} */ ({}));
const all = signal(false);

/** @param {string} name @param {boolean} open */
export function unfold(name, open = true) {
  if (open !== (chosen.value[name] ?? all.value)) chosen.value = { ...chosen.value, [name]: open };
}

/** @param {{name: string, title: string, hint: string, children: import("preact").ComponentChildren}} props */
export function Folded({ name, title, hint, children }) {
  if (useContext(Printed)) return <>{children}</>;
  return (
    <details
      class="folded"
      data-part={name}
      open={chosen.value[name] ?? all.value}
      onToggle={(event) => unfold(name, event.currentTarget.open)}
    >
      <summary>
        {title} <span class="hint">{hint}</span>
      </summary>
      <div class="stack loose">{children}</div>
    </details>
  );
}

export function UnfoldAll() {
  function toggle() {
    all.value = !all.value;
    chosen.value = {};
  }
  return (
    <Button look="quiet" onClick={toggle}>
      {all.value ? "Fold every part" : "Show every part"}
    </Button>
  );
}
