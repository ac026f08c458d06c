// Files for the workbench's tests: bad ones, and good ones whose every cell is known.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, example } from "./fixtures.js";
import { textFile } from "./workbench-helpers.js";

export const PROSE = "Dear Anna,\nhere is the file that you asked for.\nBest wishes, Tom";
export const BAD_FILES = [
  textFile("picture.png", readFileSync(join(ROOT, "docs/screenshot.png"))),
  textFile("empty.csv", ""),
  textFile("ragged.csv", "a,b,c\n1,2,3\n4,5,6,7,8\n9,1,2\n"),
  textFile("letter.txt", PROSE),
];

/** sleepstudy with other values in its first rows. */
export function sleepWith(...values) {
  const [heads, ...lines] = example("sleepstudy.csv").split("\n");
  const changed = lines.map((line, at) => line.replace(/^[^,]+/, (old) => values[at] ?? old));
  return [heads, ...changed].join("\n");
}

export const PEOPLE = 8;
/** With three decimals, a comma in bp could also mark thousands. */
export const MEASURES = {
  bp: (person, time) => (1001 + 100 * person + time + ((person * time) % 5) * 10) / 1000,
  hr: (person, time) => 100 * person + time,
};

/** Cells as a spreadsheet copies them, with a column for each measure at each time, in that order. */
export function wideStudy({ times, letter = "P", mark = ".", site = true }) {
  const cells = Object.keys(MEASURES).flatMap((name) => times.map((time) => [name, time]));
  const written = (name, value) => (name === "bp" ? value.toFixed(3).replace(".", mark) : value);
  const rows = Array.from({ length: PEOPLE }, (_, at) => [
    `${letter}${at + 1}`,
    ...(site ? [at % 2 ? "north" : "south"] : []),
    ...cells.map(([name, time]) => written(name, MEASURES[name](at + 1, time))),
  ]);
  const heads = ["id", ...(site ? ["site"] : []), ...cells.map((cell) => cell.join("_"))];
  return [heads, ...rows].map((row) => row.join("\t")).join("\n");
}
