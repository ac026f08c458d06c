import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, SITE, expect, expectAccessible, test } from "./fixtures.js";

const PAGES = readdirSync(join(ROOT, "docs"))
  .filter((file) => file.endsWith(".md"))
  .map((file) => file.replace(/md$/, "html"));
const title = (page) => page.getByRole("heading", { level: 1 });

test("every page fits a phone, shows its pictures, and links only to what exists", async ({
  page,
  site,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const [targets, links] = [new Set([`${site.url}index.html`]), []];
  for (const name of ["index.html", ...PAGES]) {
    await page.goto(`manual/${name}`);
    const found = await page.evaluate(() => ({
      overflow: document.documentElement.scrollWidth - innerWidth,
      cut: [...document.querySelectorAll(".scroll")].filter(
        (box) => box.scrollWidth > box.clientWidth,
      ).length,
      broken: [...document.images].filter((image) => !image.naturalWidth).length,
      ids: [...document.querySelectorAll("[id]")].map(({ id }) => `#${encodeURI(id)}`),
      links: [...document.querySelectorAll("article a")].map(({ href }) => href),
    }));
    expect(found.overflow, name).toBeLessThanOrEqual(0);
    expect(found.cut, `tables of ${name}`).toBe(0);
    expect(found.broken, name).toBe(0);
    for (const id of ["", ...found.ids]) targets.add(page.url() + id);
    links.push(...found.links.filter((href) => href.startsWith(site.url)));
  }
  const changelog = `${site.url}manual/changelog.html`;
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter((href) => !targets.has(href) && !href.startsWith(changelog))).toEqual([]);
});

for (const colorScheme of ["light", "dark"]) {
  test(`a page is accessible in ${colorScheme} colours`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await page.goto("manual/python.html");
    await expectAccessible(page);
  });
}

test("the single file opens its own copy of the manual", async ({ page, context }) => {
  await context.setOffline(true);
  await page.goto(`${pathToFileURL(join(SITE, "rfspeccheck-offline.html")).href}#about`);
  const link = page.getByRole("navigation").getByRole("link", { name: "Manual" });
  await link.evaluate((a) => a.setAttribute("href", "manual/files.html#limits"));
  const [manual] = await Promise.all([context.waitForEvent("page"), link.click()]);
  await expect(manual.locator('[id="files.limits"]')).toBeInViewport();

  const [, hosting] = /^# (.*)/.exec(readFileSync(join(ROOT, "docs/hosting.md"), "utf8"));
  await manual.getByRole("navigation").getByRole("link", { name: hosting }).click();
  await expect(title(manual)).toHaveText(hosting);
  await manual.evaluate(() => history.back());
  await expect(manual.locator('[id="files.limits"]')).toBeVisible();
});
