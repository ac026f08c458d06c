// Where data is chosen, dropped or pasted, or an example taken.
import { useState } from "preact/hooks";
import { Field } from "../controls.jsx";
import { TaskStatus } from "../task-status.jsx";
import { Button, FileButton } from "../widgets.jsx";
import { EXAMPLES } from "./defaults.js";
import { WorkElsewhere } from "./other-tabs.jsx";
import { ProblemAt } from "./problem.jsx";

/** @import { Opening } from "./opening.js" */

/** @param {{bench: import("./bench.js").Bench, opening: Opening}} props */
export function Opener({ bench, opening }) {
  const [doc, link] = [bench.present.value, opening.link.value];
  return (
    <div class={`opener ${doc ? "in-use" : ""}`}>
      <div class="stack title">
        <h1>Check your own model</h1>
        <p class="lede">
          Bring a spreadsheet, pick your variables, and learn whether your conclusions hold. Your
          data never leaves this device.
        </p>
      </div>
      <WorkElsewhere bench={bench} />
      {opening.underWay.value && <TaskStatus task={bench.stepping} />}
      <ProblemAt bench={bench} place="open" />
      {link && (
        <div class="notice">
          <p>
            This link holds settings for{" "}
            <code>{link.settings.residual ?? link.settings.formula}</code>, but no data. Open the
            file to go on.
          </p>
          <div>
            <Button look="quiet" onClick={() => (opening.link.value = null)}>
              Go on without the link
            </Button>
          </div>
        </div>
      )}
      <div class="stack loose" hidden={Boolean(doc && !link && !opening.choosing.value)}>
        <DropZone opening={opening} />
        <div class="stack">
          <h2>Or try an example</h2>
          <div class="columns">
            {EXAMPLES.map(({ name, about, settings }) => (
              <button
                type="button"
                class="example"
                onClick={() => opening.example(name, { settings })}
              >
                <strong>{name}</strong> <span class="hint">{about}</span>
              </button>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

/** @param {{opening: Opening}} props */
function DropZone({ opening }) {
  const [pasted, setPasted] = useState(/** @type {string | null} */ (null));
  return (
    <div class="drop stack">
      <h2>Drop a file here</h2>
      <p class="muted">
        Excel, OpenDocument, CSV, SPSS, Stata or SAS; long or wide; or an analysis that you saved.
      </p>
      <div class="row">
        <FileButton look="primary" onChoose={opening.file}>
          Choose a file
        </FileButton>
        <Button onClick={() => setPasted(pasted ?? "")}>Paste a table</Button>
      </div>
      {pasted !== null && (
        <div class="pasting stack">
          <Field label="Copy the cells in your spreadsheet, with their headings, and paste them here">
            {(marks) => (
              <textarea
                {...marks}
                rows={5}
                spellcheck={false}
                autocomplete="off"
                ref={focus}
                onInput={(event) => setPasted(event.currentTarget.value)}
              />
            )}
          </Field>
          <div>
            <Button look="primary" onClick={() => opening.text(pasted)}>
              Use this table
            </Button>
          </div>
        </div>
      )}
    </div>
  );
}

/** @param {HTMLElement | null} element */
const focus = (element) => element?.focus();
