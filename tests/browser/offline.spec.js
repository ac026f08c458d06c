import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PYTHON, ROOT, SITE, expect, serveSite, test } from "./fixtures.js";
import { check, formula, headline, makeQuick, openFile } from "./workbench-helpers.js";

const FLAGGED = "Model likely misspecified";
const controlled = (page) => page.waitForFunction(() => navigator.serviceWorker.controller);

test.use({ cold: true });

/** A text file, an SPSS file and a workbook each need a package that the panel does not. */
async function checkOwnFiles(page) {
  await page.getByRole("link", { name: "Your data", exact: true }).click();
  await openFile(page, join(ROOT, "examples/ChickWeight.csv"));
  await expect(formula(page)).toHaveValue(/^weight ~/);
  await openFile(page, join(ROOT, "tests/fixtures/files/trial.sav"));
  await expect(formula(page)).toHaveValue(/^Reaction ~/);
  await openFile(page, join(ROOT, "tests/fixtures/sleepstudy.ods"));
  await expect(formula(page)).toHaveValue(/^Reaction ~/);
  await makeQuick(page);
  await check(page);
  await expect(headline(page)).toBeVisible();
}

test("the single file runs alone from disk, with the network off", async ({
  page,
  context,
}, info) => {
  const copy = info.outputPath("alone.html");
  copyFileSync(join(SITE, "rfspeccheck-offline.html"), copy);
  const requests = [];
  context.on("request", (request) => requests.push(request.url().split(":")[0]));
  await context.setOffline(true);
  await page.goto(pathToFileURL(copy).href);
  await expect(page.locator(".report")).toContainText(FLAGGED);
  await checkOwnFiles(page);
  await page.getByRole("link", { name: "Lab", exact: true }).click();
  await expect(page.locator(".study svg").first()).toBeVisible();
  await page.getByRole("link", { name: "Worked example" }).click();
  await page.locator(".rulings").first().waitFor();
  expect(requests.filter((scheme) => !["data", "blob"].includes(scheme))).toEqual(["file"]);

  await page.getByRole("link", { name: "About" }).click();
  await readLicences(page);
});

test("the hosted site's licences open beside the work", async ({ page }) => {
  await page.goto("./#about");
  await readLicences(page);
});

/** They open in a new tab, with the example data's sources and terms. */
async function readLicences(page) {
  const address = page.url();
  const [licences] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByText("Read the licences").click(),
  ]);
  for (const text of ["Pyodide", "Højsgaard", "GPL ≥ 2", "GNU AFFERO GENERAL PUBLIC LICENSE"])
    await expect(licences.locator("body")).toContainText(text);
  expect(page.url()).toBe(address);
}

test("after one visit the site and its manual open with the server gone", async ({ page }) => {
  const site = await serveSite();
  await page.goto(`${site.url}#about`);
  await controlled(page);
  site.close();
  await page.goto(`${site.url}manual/`);
  await expect(page.locator("article img").first()).not.toHaveJSProperty("naturalWidth", 0);
  await page.goto(`${site.url}manual/files.html#limits`);
  await expect(page.getByRole("heading", { name: "Limits" })).toBeInViewport();
  await page.goto(`${site.url}licences.txt`);
  await expect(page.locator("body")).toContainText("Pyodide");
  await page.goto(`${site.url}embed.html?effect=0.2`);
  await expect(page.getByLabel("Quadratic effect")).toHaveValue("0.2");

  await page.goto(site.url);
  await expect(page.locator(".report")).toContainText(FLAGGED);
  await checkOwnFiles(page);
});

test("an update leaves an open page whole, and gives a new page only new files", async ({
  page,
  context,
}, info) => {
  const next = info.outputPath("next");
  const program = `
import dataclasses, pathlib, sys
from tools import assemble
assemble.STUDIES["quadratic"] = dataclasses.replace(assemble.STUDIES["quadratic"], effect_label="Second build")
assemble.build_site(pathlib.Path(sys.argv[1]))`;
  execFileSync(PYTHON, ["-c", program, next], { cwd: ROOT });
  const served = info.outputPath("served");
  symlinkSync(SITE, served, "junction");
  const site = await serveSite(served);

  await page.goto(`${site.url}#about`);
  await controlled(page);
  await page.evaluate(() => (window.work = "unsaved"));
  rmSync(served);
  symlinkSync(next, served, "junction");
  await page.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await expect
    .poll(() => page.evaluate(async () => !!(await navigator.serviceWorker.ready).waiting))
    .toBe(true);

  // The server no longer has the view that this page now loads for the first time.
  await page.getByRole("link", { name: "Live panel" }).click();
  await expect(page.getByLabel("Quadratic effect")).toBeVisible();
  await expect(page.locator(".report")).toContainText(FLAGGED);
  expect(await page.evaluate(() => window.work)).toBe("unsaved");

  const fresh = await context.newPage();
  const loaded = [];
  fresh.on("request", (request) =>
    loaded.push(...(request.url().match(/(?<=\/assets\/).+/) ?? [])),
  );
  await fresh.goto(site.url);
  await expect(fresh.getByLabel("Second build")).toBeVisible();
  await expect(fresh.locator(".report")).toContainText(FLAGGED);
  expect(readdirSync(join(next, "assets"))).toEqual(expect.arrayContaining(loaded));

  // Once the old pages have gone, so do their files.
  await Promise.all([page.goto(site.blank), fresh.close()]);
  await expect.poll(() => page.evaluate(async () => (await caches.keys()).length)).toBe(1);
  site.close();
  await page.goto(site.url);
  await expect(page.getByLabel("Second build")).toBeVisible();
});
