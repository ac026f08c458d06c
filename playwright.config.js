import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tools/chromium.js";

// The tests serve the site in $SITE, by default dist/. Build it first, as `npm test` does.
export default defineConfig({
  testDir: "tests/browser",
  outputDir: process.env.SITE ? `${process.env.SITE}-results` : "test-results",
  timeout: 120_000,
  expect: { timeout: 60_000 },
  forbidOnly: Boolean(process.env.CI),
  workers: 2, // A page spends most of its time in Python, on one core.
  reporter: "list",
  snapshotPathTemplate: "tests/fixtures/charts/{arg}{ext}",
  use: { launchOptions: launchOptions(), viewport: { width: 1280, height: 900 } },
});
