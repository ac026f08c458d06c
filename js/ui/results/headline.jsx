// The one statement at the top of a result, and what stands there until it is known.
import { fixed } from "../format.js";

/** @import { ComponentChildren as Children } from "preact" */
/** @import { Headline as Statement } from "../../python.js" */

const STATUS_WORDS = {
  flag: "Flagged",
  small: "Small departure",
  clear: "Not flagged",
  none: "No verdict",
};

/** @param {Pick<Statement, "status" | "provisional">} headline */
export const statusText = ({ status, provisional }) =>
  provisional ? `Provisional: ${STATUS_WORDS[status].toLowerCase()}` : STATUS_WORDS[status];

/** @param {{headline: Statement, children?: Children}} props */
export const Headline = ({ headline, children }) => (
  <div class={`headline notice ${headline.status}`} data-status={headline.status}>
    <p class="badge">{statusText(headline)}</p>
    <h2>{headline.title}</h2>
    <p>{headline.text}</p>
    <p>
      <strong>Next: </strong>
      {headline.next_step}
    </p>
    <div class="row">{children}</div>
  </div>
);

/** @param {{task: import("../task.js").Task, observed?: number}} props */
export function Waiting({ task, observed }) {
  const progress = task.progress.value;
  return (
    <div class="headline notice none">
      {progress?.stage === "load" ? (
        <>
          <p class="badge">Loading</p>
          <h2>Bringing Python to your browser</h2>
          <p>The check runs here, not on a server. Your browser keeps the download.</p>
          <progress aria-label="Download" max={progress.total} value={progress.done} />
        </>
      ) : (
        <>
          <p class="badge">Running</p>
          <h2>{observed == null ? "No verdict yet" : `Observed R² is ${fixed(observed)}`}</h2>
          <p>Everything is computed in this browser, as you watch.</p>
        </>
      )}
    </div>
  );
}
