// Numbers as the page prints them. A number that does not exist is a dash.

/** @typedef {number | null | undefined} Maybe */

/** @param {Intl.NumberFormatOptions} options @returns {(value: Maybe) => string} */
function formatter(options) {
  const { format } = new Intl.NumberFormat("en", { signDisplay: "negative", ...options });
  return (value) => (value == null ? "–" : format(value).replaceAll("-", "−"));
}

/** @param {Maybe} value @param {number} [digits] */
export const fixed = (value, digits = 3) =>
  formatter({ minimumFractionDigits: digits, maximumFractionDigits: digits })(value);

export const count = formatter({});

/** Four significant digits, for estimates on any scale. @param {Maybe} value */
export function significant(value) {
  const size = Math.abs(value || 1);
  const notation = size < 1e-4 || size >= 1e9 ? "scientific" : "standard";
  return formatter({ minimumSignificantDigits: 4, maximumSignificantDigits: 4, notation })(value);
}

/** @param {Maybe} value */
export const pValue = (value) => (value != null && value < 0.001 ? "< 0.001" : fixed(value));

/** "p = 0.012" or "p < 0.001", kept on one line. @param {Maybe} value */
export const pClause = (value) =>
  `p = ${pValue(value)}`.replace("= <", "<").replaceAll(" ", "\u00a0");

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${fixed(seconds / 3600, 1)} h`;
}
