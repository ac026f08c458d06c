import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { onPath } from "../../tools/chromium.js";
import { SITE, expect, needsBrowser, test } from "./fixtures.js";

// Playwright drives only its own build of Firefox; Puppeteer drives any, over WebDriver BiDi.
const executablePath = process.env.FIREFOX ?? onPath(["firefox-esr", "firefox"]);
needsBrowser(executablePath, "Firefox");

test("the panel and the single file give one answer in Firefox", async ({ site }) => {
  const browser = await launch({ browser: "firefox", executablePath });
  try {
    const page = await browser.newPage();
    const reports = [];
    for (const url of [site.url, pathToFileURL(join(SITE, "rfspeccheck-offline.html")).href]) {
      await page.goto(url);
      const outcome = await page.waitForSelector(".report, [role=alert]", { timeout: 90_000 });
      reports.push(await outcome.evaluate((element) => element.textContent));
    }
    expect(reports[0]).toContain("Result: Model likely misspecified");
    expect(reports[1]).toBe(reports[0]);
  } finally {
    await browser.close();
  }
});
