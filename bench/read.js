// How the time and memory of reading and fitting a CSV in Chromium grow with its rows.
// Usage, after a build: node bench/read.js [SITE_FOLDER] [ROUNDS]. Memory is measured on Linux only.
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { ROOT } from "../tools/bundle.js";
import { launchOptions } from "../tools/chromium.js";
import { listen, staticFiles } from "../tools/serve.js";
import { LARGE_FORMULA, csvOf } from "./large-table.js";
import { peakMegabytes, printTable } from "./measure.js";

const [site = join(ROOT, "dist"), rounds = 3] = process.argv.slice(2);
const SIZES = [20_000, 200_000];

/** Runs in the page: the workbench's own calls, up to the moment when the first forest starts. */
async function readAndFit([text, formula]) {
  const source = { file: new File([text], "data.csv"), options: {}, reshape: null };
  const settings = { formula, time: "time", screen: false };
  const began = performance.now();
  await window.engine.call("workbench.preview", { source });
  const read = performance.now();
  const { error } = await window.engine.call("workbench.plan", { source, settings });
  if (error) throw new Error(error.message);
  const fitted = new AbortController();
  const onProgress = ({ stage }) => stage === "forest" && fitted.abort();
  await window.engine
    .call("analysis.check", { source, settings }, { onProgress, signal: fitted.signal })
    .catch((failure) => fitted.signal.aborted || Promise.reject(failure));
  const ended = performance.now();
  return { read: (read - began) / 1000, fit: (ended - read) / 1000 };
}

async function measure(url, text) {
  const browser = await chromium.launch(launchOptions());
  try {
    const page = await browser.newPage();
    await page.goto(`${url}rfspeccheck.js`);
    await page.evaluate(async () => {
      window.engine = await (await import(location.href)).createEngine();
    });
    await page.evaluate(readAndFit, [csvOf(500), LARGE_FORMULA]); // Loads the reader.
    const seconds = await page.evaluate(readAndFit, [text, LARGE_FORMULA]);
    return { ...seconds, memory: await peakMegabytes(browser) };
  } finally {
    await browser.close();
  }
}

const server = await listen(staticFiles(site));
const cases = SIZES.map((rows) => ({ rows, text: csvOf(rows), runs: [] }));
for (let round = 0; round < rounds; round++) {
  for (const { text, runs } of cases) runs.push(await measure(server.url, text));
}
server.close();

const median = (runs, key) => runs.map((run) => run[key]).sort((a, b) => a - b)[runs.length >> 1];
printTable(
  ["Rows", "File, MB", "Read, s", "Fit, s", "Peak memory of the tab, MB"],
  cases.map(({ rows, text, runs }) => [
    rows.toLocaleString("en"),
    (text.length / 1e6).toFixed(1),
    ...["read", "fit"].map((key) => median(runs, key).toFixed(2)),
    median(runs, "memory").toFixed(0),
  ]),
);
