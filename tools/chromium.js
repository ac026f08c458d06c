// Finds the browser for tests and benchmarks. Run by itself, it only checks that there is one.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";

/** The first of these programs on the PATH. @param {string[]} names */
export function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Playwright's launch options for an installed Chromium. */
export function launchOptions() {
  const executablePath =
    process.env.CHROMIUM ??
    // The shell draws no window around each page, which saves the tests about a sixth of their time.
    onPath(["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]) ??
    [
      chromium.executablePath(),
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
      "C:/Program Files/Google/Chrome/Application/chrome.exe",
    ].find(existsSync);
  if (!executablePath || !existsSync(executablePath)) {
    console.error(
      "No Chromium was found. Install one (`apt install chromium`, or `npx playwright install chromium`), " +
        "or set CHROMIUM to the path of its program.",
    );
    process.exit(1);
  }
  return { executablePath, args: ["--disable-quic"] };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) launchOptions();
