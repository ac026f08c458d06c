// The forest's speed in Chromium and natively, beside ranger and scikit-learn, taken in turns.
// Usage, after a build: node bench/forest.js [SITE_FOLDER] [ROUNDS]. Needs R with ranger, and ../shared.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { PYTHON } from "../tests/browser/fixtures.js";
import { ROOT } from "../tools/bundle.js";
import { launchOptions } from "../tools/chromium.js";
import { listen, staticFiles } from "../tools/serve.js";
import { printMeasures, printTable, summary } from "./measure.js";

const [site = join(ROOT, "dist"), rounds = 5] = process.argv.slice(2);
const LABELS = {
  200: "200 rows, 2 predictors",
  500: "500 rows, 2 predictors",
  framingham: "Framingham: 13,660 rows, 5 predictors",
};

const folder = mkdtempSync(join(tmpdir(), "forest-"));
const call = (program, ...args) => JSON.parse(execFileSync(program, args, { cwd: ROOT }));
const python = (job) => call(PYTHON, "bench/forest_turns.py", job, folder);
const forests = python("write");

/** Runs in the page: the site's own pool, worker and kernel, on fresh workers that are warmed up. */
async function growInPage({ name, size, kernelUrl, workerUrl }) {
  const { createPool } = await import("/engine/pool.js");
  const bytes = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());
  const problem = await bytes(`/cases/${name}.problem`);
  const tasks = (await (await fetch(`/cases/${name}.json`)).json()).map((t) => Uint8Array.from(t));
  const noteInstance = `WebAssembly.Instance = class extends WebAssembly.Instance {
    constructor(module) { super(module); self.memory = this.exports.memory; } };`;
  const script = new Blob([noteInstance, await bytes(workerUrl)], { type: "text/javascript" });
  const spawn = () => new Worker(URL.createObjectURL(script), { type: "module" });
  window.pool = createPool({ size, spawn, kernel: (await bytes(kernelUrl)).buffer });
  await window.pool.run({ problem, tasks: tasks.slice(0, 6 * size) }, { onAnswers() {} });
  const began = performance.now();
  await window.pool.run({ problem, tasks }, { onAnswers() {} });
  return (performance.now() - began) / 1000;
}

async function inChromium(browser, url, name, size) {
  const page = await browser.newPage();
  await page.goto(`${url}blank`);
  await page.waitForTimeout(1500); // Opening a page keeps the browser itself busy for a while.
  const assets = readdirSync(join(site, "assets"));
  const [kernelUrl, workerUrl] = [/^forest-\w+\.wasm$/, /^forest-worker-/].map(
    (pattern) => `/site/assets/${assets.find((asset) => pattern.test(asset))}`,
  );
  const seconds = await page.evaluate(growInPage, { name, size, kernelUrl, workerUrl });
  const bytes = await page.workers()[0].evaluate(() => self.memory.buffer.byteLength);
  await page.close();
  return { seconds: seconds / forests[name][0], bytes };
}

async function round(browser, url) {
  const one = {};
  for (const name of Object.keys(forests)) one[name] = await inChromium(browser, url, name, 1);
  const counts = Object.keys(LABELS).map((name) => `${name}=${forests[name][1]}`);
  return {
    one,
    two: {
      200: await inChromium(browser, url, "200", 2),
      framingham: await inChromium(browser, url, "framingham", 2),
    },
    native: python("ours"),
    ranger: call("Rscript", "bench/forest.R", folder, ...counts),
    sklearn: python("sklearn"),
  };
}

const folders = { site, cases: folder, engine: join(ROOT, "js/engine") };
const server = await listen((request, response) => {
  const [, top, path] = request.url.match(/^\/(\w*)(.*)/);
  if (!(top in folders)) return response.writeHead(200, { "content-type": "text/html" }).end();
  staticFiles(folders[top])(Object.assign(request, { url: path }), response);
});
const browser = await chromium.launch(launchOptions());
const turns = [];
try {
  while (turns.length < rounds) turns.push(await round(browser, server.url));
} finally {
  await browser.close();
  server.close();
  rmSync(folder, { recursive: true });
}

const cell = (value, digits) => summary(turns.map(value), digits);
printTable(
  ["Data", "Chromium, ms", "ranger ÷ Chromium", "ranger ÷ native", "scikit-learn ÷ native"],
  Object.entries(LABELS).map(([name, label]) => [
    label,
    cell((t) => 1000 * t.one[name].seconds, 1),
    cell((t) => t.ranger[name] / t.one[name].seconds, 1),
    cell((t) => t.ranger[name] / t.native[name], 1),
    cell((t) => t.sklearn[name] / t.native[name], 0),
  ]),
);
printMeasures(
  [
    ["Two workers' speed ÷ one's, 200 rows", (t) => t.one[200].seconds / t.two[200].seconds, 2],
    ["The same, Framingham", (t) => t.one.framingham.seconds / t.two.framingham.seconds, 2],
    ["Time, 136,600 rows ÷ 13,660", ({ one }) => one.tenfold.seconds / one.framingham.seconds, 1],
    ["A worker's memory at 136,600 rows, MB", ({ one }) => one.tenfold.bytes / 1e6, 0],
  ],
  turns,
);
