// How soon the workbench shows its headline for one file. As a command, it prints the seconds:
// node bench/headline.js SITE_FOLDER CSV_FILE FORMULA
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { enter, openFile, press, settle, textFile } from "../tests/browser/workbench-helpers.js";
import { launchOptions } from "../tools/chromium.js";
import { listen, staticFiles } from "../tools/serve.js";
import { peakMegabytes } from "./measure.js";

export const WORKERS = 2;

/** Runs in the page: notes the longest time for which it could not have answered a click. */
function watchForPauses() {
  window.longestPause = 0;
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries())
      window.longestPause = Math.max(window.longestPause, duration);
  }).observe({ type: "longtask" });
}

/** From the press of the button, in a new browser, with every setting at its default. */
export async function timeHeadline(url, text, formula, { withMemory = false } = {}) {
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
    if (!withMemory) return { seconds };
    await page.getByText(/^: [1-9]\d* of 500/).waitFor(); // The permutations need memory too.
    const pause = await page.evaluate(() => window.longestPause);
    return { seconds, pause, memory: await peakMegabytes(browser) };
  } finally {
    await browser.close();
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [site, file, formula] = process.argv.slice(2);
  const server = await listen(staticFiles(site));
  try {
    console.log((await timeHeadline(server.url, readFileSync(file, "utf8"), formula)).seconds);
  } finally {
    server.close();
  }
}
