// In Chromium: each family's fit beside its peer in R, and epil's headline beside a linear one's.
// Usage, after a build: node bench/count_time.js [SITE_FOLDER] [ROUNDS] [ONLY], where ONLY
// is a pattern for the names of the rows to time. Needs lme4, glmmTMB, ordinal and ../shared.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { PYTHON, example, openEngine, serveSite } from "../tests/browser/fixtures.js";
import { REFERENCE, openStockPyodide } from "../tests/browser/stock-pyodide.js";
import { ROOT } from "../tools/bundle.js";
import { launchOptions } from "../tools/chromium.js";
import { summary } from "./measure.js";

const [folder = join(ROOT, "dist"), rounds = 5, only = ""] = process.argv.slice(2);
const ANSWERS = "r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item)";
const SEIZURES = "y ~ lbase + trt + lage + period + (1 | subject)";
const PATIENCE = 6; // A peer is stopped once it has taken about so many times as long as we did.
const ARMS = "y ~ t * arm + (1 | id)";
const clmm = (more) => `clmm(ordered(y) ~ t * arm + (1 | id), data = d${more})`;
const glmer = (link) => `glmer(${ARMS}, d, binomial("${link}"))`;
const tmb = (rest) => `glmmTMB(${ARMS}, d, ${rest})`;
// By the names in count_scenarios.py. Each program has its defaults, so only ours uses quadrature.
const PEERS = {
  ordinal: clmm(""),
  "ordinal, probit": clmm(', link = "probit"'),
  censored: null,
  beta: tmb("beta_family()"),
  "yes/no, probit": glmer("probit"),
  "yes/no, cloglog": glmer("cloglog"),
  "inflated Poisson": tmb("poisson, ziformula = ~ 1"),
  "hurdle negative binomial": tmb("truncated_nbinom2, ziformula = ~ 1"),
  "truncated Poisson": tmb("truncated_poisson"),
};
const WRITE_DATA = `
import dataclasses, json, sys, numpy, rfspeccheck as rf
from bench.count_scenarios import FAMILIES
name, rows, path = sys.argv[1:]
scenario = dataclasses.replace(FAMILIES[name], clusters=int(rows) // 8)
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

/** `turns` holds pairs of seconds: ours, and the peer's. */
function printRow(name, turns) {
  const columns = [([ours]) => ours, ([, peer]) => peer, ([ours, peer]) => ours / peer];
  console.log(`| ${name} | ${columns.map((one) => summary(turns.map(one), 2)).join(" | ")} |`);
}

/** Gives each fit's name, its file, our keywords as JSON, and R's call. */
function* fits(scratch) {
  const verbAgg = [JSON.stringify({ formula: ANSWERS }), `glmer(${ANSWERS}, d, binomial)`];
  if ("VerbAgg".match(only)) yield ["VerbAgg", join(REFERENCE, "data/VerbAgg.csv"), ...verbAgg];
  for (const rows of [2000, 20000]) {
    for (const [family, peer] of Object.entries(PEERS)) {
      const [name, file] = [`${family}, ${rows.toLocaleString("en")} rows`, join(scratch, "d.csv")];
      if (!name.match(only)) continue;
      const command = ["-c", WRITE_DATA, family, String(rows), file];
      yield [name, file, String(execFileSync(PYTHON, command, { cwd: ROOT })), peer];
    }
  }
}

async function timeFits(page) {
  const stock = await openStockPyodide(page, folder);
  const scratch = mkdtempSync(join(tmpdir(), "count-time-"));
  try {
    for (const [name, file, keywords, peer] of fits(scratch)) {
      const given = { text: readFileSync(file, "utf8"), keywords };
      await page.evaluate(
        (given) => Object.entries(given).forEach((pair) => window.pyodide.globals.set(...pair)),
        given,
      );
      await stock.python(TIMED_FIT); // Only to warm up.
      const turns = [];
      let stopped = "";
      while (turns.length < rounds) {
        const ours = await stock.python(TIMED_FIT);
        const script = [
          join(ROOT, "bench/count_time.R"),
          file,
          peer,
          String(PATIENCE * ours.seconds),
        ];
        const theirs = peer ? JSON.parse(execFileSync("Rscript", script)) : { seconds: NaN };
        // Laplace's approximation is out by less than this.
        if (Math.abs(theirs.loglik / ours.loglik - 1) > 0.02) throw new Error(`${name} differs.`);
        if (peer && theirs.loglik === undefined) stopped = " (stopped)";
        turns.push([ours.seconds, theirs.seconds]);
      }
      printRow(`${name}, against ${peer?.split("(")[0] ?? "nothing"}${stopped}`, turns);
    }
  } finally {
    stock.close();
    rmSync(scratch, { recursive: true });
  }
}

/** The permutations come after the headline, so the fewest are drawn. */
const waitForHeadline = (page, family) =>
  page.evaluate(
    async (request) => {
      const began = performance.now();
      let wait;
      const onProgress = ({ details }) => details?.headline && (wait ??= performance.now() - began);
      await window.engine.check(request, { onProgress });
      return wait / 1000;
    },
    { data: example("epil.csv"), formula: SEIZURES, family, B: 40 },
  );

async function timeHeadlines(page) {
  const site = await serveSite(folder);
  try {
    await openEngine(page, site);
    for (const family of ["poisson", "negative_binomial"]) {
      const turns = [];
      while (turns.length <= rounds) {
        turns.push([await waitForHeadline(page, family), await waitForHeadline(page, "gaussian")]);
      }
      printRow(`epil's headline as ${family}, against linear`, turns.slice(1));
    }
  } finally {
    site.close();
  }
}

console.log(`Seconds, once warm; median (range) of ${rounds}.\n`);
console.log("| Task | Ours | The other | Ratio |\n| --- | ---: | ---: | ---: |");
const browser = await chromium.launch(launchOptions());
try {
  await timeFits(await browser.newPage());
  if ("headline".match(only)) await timeHeadlines(await browser.newPage());
} finally {
  await browser.close();
}
