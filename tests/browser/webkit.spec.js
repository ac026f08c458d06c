import { join } from "node:path";
import { ROOT, expect, needsBrowser, test } from "./fixtures.js";
import { hasWebKit, launchWebKit } from "./webkit.js";
import { check, openFile } from "./workbench-helpers.js";

const ALERT = "//*[@role='alert' and normalize-space()]";
let webkit;

needsBrowser(hasWebKit, "WebKit (webkit2gtk-driver and xvfb)");
test.describe.configure({ timeout: 240_000 }); // Each test runs in two browsers.
test.beforeAll(async () => {
  webkit = await launchWebKit();
});
test.afterAll(() => webkit?.close());

test("the panel gives Chromium's answer in WebKit", async ({ page, site }) => {
  const report = "//*[@data-state='done']//pre[@class='report']";
  await webkit.goto(site.url);
  const answer = await webkit.text(`${report} | ${ALERT}`);
  expect(answer).toContain("Result: Model likely misspecified");
  await page.goto("");
  expect(answer).toBe(await page.locator(report).textContent());
});

test("an SPSS file gets Chromium's conclusions and report in WebKit", async ({ page, site }) => {
  const file = join(ROOT, "tests/fixtures/files/trial.sav");
  const outcome = "//section[@aria-label='Result'][*[@data-state='done']]";
  await webkit.goto(`${site.url}#data`);
  await webkit.type("//label[contains(., 'Choose a file')]/input", file);
  await webkit.click("//button[starts-with(., 'Check the') and not(@disabled)]");
  expect(await webkit.text(`${outcome} | ${ALERT}`)).toContain("Every question");

  await openFile(page, file);
  await check(page);
  for (const part of ["//*[@data-status]", "//table", "//pre[@class='report']"]) {
    const first = `(${outcome}${part})[1]`;
    expect(await webkit.text(first)).toBe(await page.locator(`xpath=${first}`).textContent());
  }
});
