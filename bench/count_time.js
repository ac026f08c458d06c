// Each family's fit in Chromium, beside its peer in native R.
// Usage, after a build: node bench/count_time.js [SITE_FOLDER] [intercept|slope] [ROUNDS] [ONLY],
// where ONLY is a pattern for the names of the families to time.
// Needs R with lme4, glmmTMB and ordinal.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { PYTHON } from "../tests/browser/fixtures.js";
import { openStockPyodide } from "../tests/browser/stock-pyodide.js";
import { ROOT } from "../tools/bundle.js";
import { launchOptions } from "../tools/chromium.js";
import { printTable, summary } from "./measure.js";

const [folder = join(ROOT, "dist"), random, rounds = 5, only = ""] = process.argv.slice(2);
const slope = random === "slope";
const SIZES = [2000, 20000];
const PATIENCE = 4; // A peer is stopped once it has taken about so many times as long as we did.
const TERMS = `t * arm + (${slope ? "t" : "1"} | id)`;
const ARMS = `y ~ ${TERMS}`;
const clmm = (more) => `clmm(ordered(y) ~ ${TERMS}, data = d${more})`;
const glmer = (link) => `glmer(${ARMS}, d, binomial("${link}"))`;
const tmb = (rest) => `glmmTMB(${ARMS}, d, ${rest})`;
// By the names in count_scenarios.py. Each program has its defaults, so only ours uses quadrature.
const PEERS = {
  ordinal: clmm(""),
  "ordinal, probit": clmm(', link = "probit"'),
  censored: null,
  beta: tmb("beta_family()"),
  gamma: tmb('Gamma("log")'),
  "yes/no, probit": glmer("probit"),
  "yes/no, cloglog": glmer("cloglog"),
  "inflated Poisson": tmb("poisson, ziformula = ~ 1"),
  "hurdle negative binomial": tmb("truncated_nbinom2, ziformula = ~ 1"),
  "truncated Poisson": tmb("truncated_poisson"),
};
const WRITE_DATA = `
import dataclasses, json, sys, numpy, rfspeccheck as rf
from bench.count_scenarios import FAMILIES
name, rows, path, formula, slope = sys.argv[1:]
scenario = dataclasses.replace(
    FAMILIES[name], formula=formula, clusters=int(rows) // 8, slope=float(slope)
)
problem = scenario.problem(numpy.random.default_rng(1))
rf.write_table(problem.pop("data"), path)
print(json.dumps(problem))`;
const TIMED_FIT = `
import json, time, rfspeccheck as rf
table = rf.read_table(text.encode())
began = time.perf_counter()
fit = rf.fit_glmm(data=table, **json.loads(keywords))
assert fit.converged
{"seconds": time.perf_counter() - began, "loglik": fit.loglik}`;

/** Two cells: our seconds, and their ratio to the peer's. */
async function compare(page, stock, file, family, rows) {
  const command = ["-c", WRITE_DATA, family, String(rows), file, ARMS, slope ? "0.4" : "0"];
  const keywords = String(execFileSync(PYTHON, command, { cwd: ROOT }));
  await page.evaluate(
    (given) => Object.entries(given).forEach((pair) => window.pyodide.globals.set(...pair)),
    { text: readFileSync(file, "utf8"), keywords },
  );
  if (rows === SIZES[0]) await stock.python(TIMED_FIT); // Only to warm up.
  const [peer, seconds, ratios] = [PEERS[family], [], []];
  let stopped = false;
  while (seconds.length < rounds) {
    const ours = await stock.python(TIMED_FIT);
    seconds.push(ours.seconds);
    if (!peer) continue;
    const script = [join(ROOT, "bench/count_time.R"), file, peer, String(PATIENCE * ours.seconds)];
    const theirs = JSON.parse(execFileSync("Rscript", script));
    // Laplace's approximation is out by less than this.
    if (Math.abs(theirs.loglik / ours.loglik - 1) > 0.02) throw new Error(`${family} differs.`);
    stopped ||= theirs.loglik === undefined;
    ratios.push(ours.seconds / theirs.seconds);
  }
  return [summary(seconds, 2), peer ? (stopped ? "under " : "") + summary(ratios, 2) : ""];
}

const scratch = mkdtempSync(join(tmpdir(), "count-time-"));
const browser = await chromium.launch(launchOptions());
const page = await browser.newPage();
const stock = await openStockPyodide(page, folder);
const table = [];
try {
  for (const family of Object.keys(PEERS).filter((name) => name.match(only))) {
    const cells = [family, PEERS[family]?.split("(")[0] ?? "none"];
    for (const rows of SIZES)
      cells.push(...(await compare(page, stock, join(scratch, "d.csv"), family, rows)));
    table.push(cells);
  }
} finally {
  await browser.close();
  stock.close();
  rmSync(scratch, { recursive: true });
}
const heads = SIZES.flatMap((rows) => [`${rows.toLocaleString("en")} rows, s`, "÷ peer"]);
printTable(["Family", "Peer", ...heads], table);
