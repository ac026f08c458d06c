// How soon the workbench shows its headline: on Framingham beside ranger, and at 200,000 rows.
// Usage, after a build: node bench/answer.js [SITE_FOLDER] [framingham|large] [ROUNDS]
// Framingham needs R with ranger, and ../shared. Memory is measured on Linux only.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { PYTHON } from "../tests/browser/fixtures.js";
import { enter, openFile, press, settle, textFile } from "../tests/browser/workbench-helpers.js";
import { ROOT } from "../tools/bundle.js";
import { launchOptions } from "../tools/chromium.js";
import { listen, staticFiles } from "../tools/serve.js";
import { LARGE_FORMULA, csvOf } from "./large-table.js";
import { peakMegabytes, printMeasures } from "./measure.js";

const [site = join(ROOT, "dist"), only, rounds = 3] = process.argv.slice(2);
const FRAMINGHAM = join(ROOT, "../shared/reference/data/framingham.csv");
const WORKERS = 2;

/** Runs in the page: notes the longest time for which it could not have answered a click. */
function watchForPauses() {
  window.longestPause = 0;
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries())
      window.longestPause = Math.max(window.longestPause, duration);
  }).observe({ type: "longtask" });
}

/** From the press of the button, in a new browser, with every setting at its default. */
async function measure(url, text, formula) {
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage({ baseURL: url });
    page.setDefaultTimeout(1_800_000);
    await page.addInitScript(
      (value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }),
      WORKERS,
    );
    await openFile(page, textFile("data.csv", text));
    await enter(page, "Formula", formula);
    await settle(page);
    await page.evaluate(() => navigator.serviceWorker.ready);
    await page.evaluate(watchForPauses);
    const began = performance.now();
    await press(page, "Check the model");
    await page.waitForFunction(
      () => document.querySelector(".outcome .headline[data-status]"),
      null,
      { polling: 50 },
    );
    const seconds = (performance.now() - began) / 1000;
    await page.getByText(/^: [1-9]\d* of 500/).waitFor(); // The permutations need memory too.
    const pause = await page.evaluate(() => window.longestPause);
    return { seconds, pause, memory: await peakMegabytes(browser) };
  } finally {
    await browser.close();
  }
}

function report(turns, more = []) {
  const measures = [
    [`Time to the headline on ${WORKERS} workers, s`, (turn) => turn.seconds, 1],
    ...more,
    ["Peak memory of the tab, MB", (turn) => turn.memory, 0],
    ["Longest pause of the page, ms", (turn) => turn.pause, 0],
  ];
  printMeasures(measures, turns);
}

async function framingham(url) {
  const folder = mkdtempSync(join(tmpdir(), "answer-"));
  const call = (program, ...args) => JSON.parse(execFileSync(program, args, { cwd: ROOT }));
  call(PYTHON, "bench/forest_turns.py", "write", folder);
  const turns = [];
  while (turns.length < rounds) {
    const formula = "cholesterol ~ time + age + sex + bmi + (1 | id)";
    const ours = await measure(url, readFileSync(FRAMINGHAM, "utf8"), formula);
    turns.push({
      ...ours,
      ranger: call("Rscript", "bench/forest.R", folder, "framingham=1").framingham,
    });
  }
  rmSync(folder, { recursive: true });
  report(turns, [
    ["One native ranger forest, s", (turn) => turn.ranger, 1],
    ["The headline, in ranger forests", (turn) => turn.seconds / turn.ranger, 2],
  ]);
}

async function large(url) {
  const [text, turns] = [csvOf(200_000), []];
  while (turns.length < rounds) turns.push(await measure(url, text, LARGE_FORMULA));
  report(turns);
}

const server = await listen(staticFiles(site));
try {
  for (const bench of [framingham, large])
    if (!only || only === bench.name) await bench(server.url);
} finally {
  server.close();
}
