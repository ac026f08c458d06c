// What a link or a saved analysis of version 1 or 2 must say today, to mean what it meant then.

/** @import { Setup } from "./types.js" */

export const FROM_AN_EARLIER_RELEASE =
  "An earlier release saved this analysis, and its results are shown as they were then. Check the model again for those of this release.";

/** @param {Setup} setup @returns {Setup} */
export function asReleased({ options, reshape, settings }) {
  const { family, correlation, leave_out_rows, leave_out_clusters } = settings;
  // Rows such as Mean were data, and so were counted, or had to be left out by name.
  const counts = leave_out_rows.length + leave_out_clusters.length > 0;
  return {
    options: counts ? { ...options, keep_summaries: true } : options,
    // An id that rows shared was either one person's, or refused.
    reshape: reshape?.id ? { ...reshape, number_rows: false } : reshape,
    settings: {
      ...settings,
      correlation: correlation && nested(correlation),
      quadrature: family === "gaussian" ? null : 1, // There was only Laplace's approximation.
    },
  };
}

/** A slash after the bar meant nesting, and not a correlation for each group. @param {string} text */
function nested(text) {
  let afterBar = false;
  return text.replace(/`(?:[^`\\]|\\.)*`|[|/]/g, (part) => {
    afterBar ||= part === "|";
    return afterBar && part === "/" ? ":" : part;
  });
}
