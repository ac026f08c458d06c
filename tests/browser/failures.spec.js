import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT, SITE, expect, openEngine, serveSite, test } from "./fixtures.js";

test.use({ cold: true });
// As over plain HTTP, no service worker stands between the page and the broken host.
test.beforeEach(({ page }) => page.addInitScript(() => delete Navigator.prototype.serviceWorker));

const contentOf = (request) => readFileSync(join(SITE, "assets", basename(request.url)));
// A host that lets a bad answer be cached must not defeat Retry.
const CACHED = { "cache-control": "max-age=600" };
const missing = (_, response) => response.writeHead(404, CACHED).end();

/** A site on which `breakage.answer` serves the files that match `breakage.file`. */
async function brokenSite(breakage) {
  return serveSite(SITE, (request, response) => {
    if (!breakage.file?.test(request.url)) return false;
    breakage.answer(request, response);
    return true;
  });
}

test("each bad download ends in a message, and Retry keeps the settings", async ({ page }) => {
  const wasm = /pyodide.*\.wasm$/;
  const failures = [
    [wasm, missing, "pyodide.asm.wasm: the server answered 404"],
    [
      wasm,
      (q, r) => r.writeHead(200, CACHED).end(contentOf(q).subarray(0, 1e6)),
      "1000000 bytes came",
    ],
    [
      wasm,
      (_, r) => r.writeHead(200, { "content-type": "text/html" }).end("<h1>Hello"),
      "a web page in its place",
    ],
    [
      wasm,
      (q, r) => r.write(contentOf(q).subarray(0, 1e6), () => r.destroy()),
      "the transfer failed",
    ],
    [
      wasm,
      (q, r) => r.writeHead(200, CACHED).end(contentOf(q).fill(0, 0, 99)),
      "The Python worker stopped",
    ],
    [/python-\w+\.pack$/, missing, "python.pack: the server answered 404"],
  ];
  const breakage = { file: wasm, answer: (_, response) => response.writeHead(503).end() };
  const site = await brokenSite(breakage);
  await page.goto(site.url);
  await expect(page.getByRole("alert")).toContainText("503");
  await page.getByLabel("Quadratic effect").fill("0");
  await page.getByLabel("Seed").fill("77");
  await expect(page.getByRole("alert")).toContainText("503");

  for (const [file, answer, message] of failures) {
    Object.assign(breakage, { file, answer });
    await page.getByRole("button", { name: "Retry" }).click();
    await expect(page.getByRole("alert")).toContainText(message);
  }

  // The right bytes do no harm under the wrong type, which many static hosts give them.
  breakage.file = /\.wasm$/;
  breakage.answer = (q, r) => r.writeHead(200, { "content-type": "text/plain" }).end(contentOf(q));
  await page.getByRole("button", { name: "Retry" }).click();
  await expect(page.locator(".report")).toContainText("No strong evidence");
  await expect(page.getByLabel("Seed")).toHaveValue("77");
  site.close();
});

test("a missing wheel is named, and the same call then succeeds", async ({ page }) => {
  const breakage = { file: /\.whl$/, answer: missing };
  const site = await brokenSite(breakage);
  await openEngine(page, site);
  await page.evaluate(
    (bytes) => {
      const data = new File([Uint8Array.from(bytes)], "sleepstudy.xlsx");
      const request = { data, formula: "Reaction ~ Days + (1 | Subject)", B: 40, trees: 20 };
      window.attempt = () => window.engine.check(request).then(({ fit }) => fit.n_obs, String);
    },
    [...readFileSync(join(ROOT, "tests/fixtures/sleepstudy.xlsx"))],
  );
  expect(await page.evaluate(() => window.attempt())).toContain(
    "python_calamine.whl: the server answered 404",
  );
  breakage.file = null;
  expect(await page.evaluate(() => window.attempt())).toBe(180);
  site.close();
});

test("a worker killed mid-run ends in a message, and Retry finishes the run", async ({ page }) => {
  await page.addInitScript(() => {
    const workers = [];
    window.Worker = class extends Worker {
      constructor(url, options) {
        super(url, options);
        workers.push([options.name, this]);
      }
    };
    // With draws in, and more to come, both kinds of worker are in use.
    new MutationObserver(() => {
      const stages = document.querySelector(".stages")?.textContent;
      if (!window.victim || !/Shuffling within clusters.*: [1-9]/.test(stages)) return;
      for (const [name, worker] of workers) if (name.startsWith(window.victim)) worker.terminate();
      window.victim = null;
    }).observe(document, { childList: true, characterData: true, subtree: true });
  });
  await page.goto("");
  await page.getByLabel("Clusters").evaluate((slider) => {
    Object.assign(slider, { value: 30 }).dispatchEvent(new Event("input"));
    window.victim = "forest";
  });
  for (const [message, next] of [
    ["A forest worker stopped", "python"],
    ["The Python worker stopped", null],
  ]) {
    await expect(page.getByRole("alert")).toContainText(message);
    await page.evaluate((victim) => (window.victim = victim), next);
    await page.getByRole("button", { name: "Retry" }).click();
  }
  await expect(page.locator(".report")).toContainText("Model likely misspecified");
  await expect(page.getByLabel("Clusters")).toHaveValue("30");
});
