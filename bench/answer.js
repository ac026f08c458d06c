// How soon the workbench shows Framingham's headline, beside one of ranger's forests.
// Usage, after a build: node bench/answer.js [SITE_FOLDER] [ROUNDS]
// It needs R with ranger, and ../shared. Memory is measured on Linux only.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PYTHON } from "../tests/browser/fixtures.js";
import { ROOT } from "../tools/bundle.js";
import { listen, staticFiles } from "../tools/serve.js";
import { WORKERS, timeHeadline } from "./headline.js";
import { printMeasures } from "./measure.js";

const [site = join(ROOT, "dist"), rounds = 3] = process.argv.slice(2);
const DATA = readFileSync(join(ROOT, "../shared/reference/data/framingham.csv"), "utf8");
const FORMULA = "cholesterol ~ time + age + sex + bmi + (1 | id)";

const folder = mkdtempSync(join(tmpdir(), "answer-"));
const call = (program, ...args) => JSON.parse(execFileSync(program, args, { cwd: ROOT }));
const server = await listen(staticFiles(site));
const turns = [];
try {
  call(PYTHON, "bench/forest_turns.py", "write", folder);
  while (turns.length < rounds) {
    turns.push({
      ...(await timeHeadline(server.url, DATA, FORMULA, { withMemory: true })),
      ranger: call("Rscript", "bench/forest.R", folder, "framingham=1").framingham,
    });
  }
} finally {
  server.close();
  rmSync(folder, { recursive: true });
}
printMeasures(
  [
    [`Time to the headline on ${WORKERS} workers, s`, (turn) => turn.seconds, 1],
    ["One native ranger forest, s", (turn) => turn.ranger, 1],
    ["The headline, in ranger forests", (turn) => turn.seconds / turn.ranger, 2],
    ["Peak memory of the tab, MB", (turn) => turn.memory, 0],
    ["Longest pause of the page, ms", (turn) => turn.pause, 0],
  ],
  turns,
);
