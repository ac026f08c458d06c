// The options that overrule how a file is split into cells.
import { ENCODINGS } from "#manifest";
import { MenuField, TextField } from "../controls.jsx";

/** @import { ReadOptions } from "../../source.js" */

/** @type {[name: keyof ReadOptions, label: string, formats: string[], choices: Record<string, string>][]} */
const MENUS = [
  [
    "separator",
    "Separator",
    ["text"],
    { ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar" },
  ],
  ["encoding", "Encoding", ["text", "SPSS", "Stata", "SAS"], ENCODINGS],
  ["header", "First row", ["text", "workbook"], { true: "Holds the names", false: "Is data" }],
  [
    "keep_summaries",
    "Rows such as Mean",
    ["text", "workbook"],
    { false: "Are skipped", true: "Are data" },
  ],
  ["decimal", "Decimal mark", ["text", "workbook"], { ".": "Point: 1.5", ",": "Comma: 1,5" }],
  [
    "dates",
    "Dates",
    ["text", "workbook"],
    { dmy: "Day first", mdy: "Month first", ymd: "Year first" },
  ],
];
const COUNTS = /** @type {const} */ ([
  ["skip", "Lines above the table"],
  ["skip_last", "Rows below the table"],
]);

/** A number, or else the text itself for Python to refuse. Empty text asks for the default. @param {string} text @returns {any} */
export function typedNumber(text) {
  const number = Number(text.replace(/^0,/, "0."));
  return text === "" ? undefined : Number.isFinite(number) ? number : text;
}

/** @param {{options: ReadOptions, format?: string, set: (label: string, changes: ReadOptions) => unknown}} props */
export const ReadingOptions = ({ options, format = "text", set }) => (
  <div class="fields">
    {MENUS.filter(([, , formats]) => formats.includes(format)).map(([name, label, , choices]) => (
      <MenuField
        key={name}
        label={label}
        choices={[["", "Automatic"], ...Object.entries(choices)]}
        value={String(options[name] ?? "")}
        onChange={(text) =>
          set(label, { [name]: text ? ("true" in choices ? text === "true" : text) : undefined })
        }
      />
    ))}
    {["text", "workbook"].includes(format) &&
      COUNTS.map(([name, label]) => (
        <TextField
          key={name}
          label={label}
          inputMode="decimal"
          placeholder="Automatic"
          value={options[name] ?? ""}
          onEnter={(text) => set(label, { [name]: typedNumber(text) })}
        />
      ))}
  </div>
);
