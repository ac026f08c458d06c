// What the browser tests share. Import `test` and `expect` from here.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { listen, staticFiles } from "../../tools/serve.js";
import { warmContext } from "./warm-python.js";

export { expect };
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SITE = resolve(ROOT, process.env.SITE ?? "dist");
export const PYTHON = join(
  ROOT,
  ".venv",
  process.platform === "win32" ? "Scripts" : "bin",
  "python",
);
export const fixture = (name) => join(ROOT, "tests", "fixtures", name);
export const example = (name) => readFileSync(join(ROOT, "examples", name), "utf8");

/**
 * Serves a built site from a sub-folder, with CORS and an empty page at /blank.
 * `intercept` may answer a request itself, and then returns true.
 */
export async function serveSite(folder = SITE, intercept = () => false) {
  const files = staticFiles(folder);
  const server = await listen((request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    if (intercept(request, response)) return;
    if (request.url === "/blank") {
      response.setHeader("content-type", "text/html");
      return response.end('<!doctype html><title>Blank</title><link rel="icon" href="data:,">');
    }
    if (!request.url.startsWith("/some/folder/")) return response.writeHead(404).end();
    request.url = request.url.slice("/some/folder".length);
    files(request, response);
  });
  return { url: `${server.url}some/folder/`, blank: `${server.url}blank`, close: server.close };
}

/** Leaves `window.rf`, the public module, and `window.engine` on an empty page. */
export async function openEngine(page, site, options = {}) {
  await page.goto(site.blank);
  await page.evaluate(
    async ([url, options]) => {
      window.rf = await import(`${url}rfspeccheck.js`);
      window.engine = await window.rf.createEngine(options);
    },
    [site.url, options],
  );
}

/** Fails on any serious or critical fault that axe-core finds in the page as it stands. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const faults = violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html.slice(0, 120)).join(" | ")}`);
  expect(faults).toEqual([]);
}

/** Skips the file's tests if this browser is absent. In CI they fail instead. */
export function needsBrowser(isInstalled, name) {
  test.skip(!isInstalled && !process.env.CI, `${name} is not installed`);
  test.beforeAll(() => expect(isInstalled, `CI needs ${name}`).toBeTruthy());
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads this pattern.
    async ({}, use) => {
      const site = await serveSite();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site.url),

  warm: [
    async ({ browser, site }, use, { project }) => {
      const warm = await warmContext(browser, site, { viewport: project.use.viewport });
      await use(warm);
      await warm.context.close();
    },
    { scope: "worker" },
  ],
  // `test.use({ cold: true })` is for tests of what is downloaded, cached or started.
  cold: [false, { option: true }],
  async context({ context, warm, cold }, use) {
    if (cold) return use(context);
    await use(warm.context);
    for (const page of warm.context.pages()) if (page !== warm.keeper) await page.close();
    await warm.context.removeAllListeners("request");
    await warm.context.clearPermissions();
    await warm.context.setOffline(false);
  },

  // An uncaught error, or anything on the console but a failed request, fails the test.
  async page({ page, warm }, use) {
    const complaints = [];
    const onError = (error) => complaints.push(String(error));
    const onMessage = (message) => {
      const isNetwork = message.text().startsWith("Failed to load resource");
      if (["error", "warning"].includes(message.type()) && !isNetwork)
        complaints.push(message.text());
    };
    for (const one of [page, warm.keeper]) one.on("pageerror", onError).on("console", onMessage);
    await use(page);
    warm.keeper.off("pageerror", onError).off("console", onMessage);
    expect(complaints).toEqual([]);
  },
});
