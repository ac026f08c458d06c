import { expect, expectAccessible, test } from "./fixtures.js";

const verdict = (page) => page.locator(".results .headline");
const report = (page) => page.locator(".report");

test.describe(() => {
  test.use({ cold: true });
  test("the panel flags its default data, clears it at effect 0, and stays on its origin", async ({
    page,
    context,
    site,
  }) => {
    const requests = [];
    context.on("request", (request) => requests.push(request.url()));
    await page.goto("");
    await expect(verdict(page)).toHaveAttribute("data-status", "flag");
    await expect(report(page)).toContainText("Result: Model likely misspecified");
    await expect(
      page.getByRole("img", { name: /Histogram of R² in 500 permutations/ }),
    ).toBeVisible();
    await expect(page.getByRole("img", { name: /greatest first: time, cluster/ })).toBeVisible();

    await page.getByLabel("Quadratic effect").fill("0");
    await expect(report(page)).toContainText(
      "Result: No strong evidence of model misspecification",
    );
    await expect(verdict(page)).toHaveAttribute("data-status", "clear");

    const later = /\/(rest|chardet|micropip|python_calamine|readstat)-/;
    const fetched = await page.evaluate(() => performance.getEntries().map(({ name }) => name));
    expect(fetched.filter((url) => later.test(url))).toEqual([]);

    const { origin } = new URL(site.url);
    expect(requests.some((url) => url.endsWith(".wasm"))).toBe(true);
    expect(
      requests.filter((url) => !url.startsWith(site.url) && !url.startsWith(`blob:${origin}`)),
    ).toEqual([]);
  });
});

test("a changed control cancels the run, and no stale result ever shows", async ({ page }) => {
  // It watches from the start, since a started Python is soon past the first stage.
  await page.addInitScript(() => {
    window.shown = new Set();
    // Each run is replaced at a later stage than the last.
    const turns = [
      ["Fitting", "0.4"],
      ["Searching", "0.35"],
      ["Shuffling", "0"],
    ];
    new MutationObserver(() => {
      for (const report of document.querySelectorAll(".report"))
        window.shown.add(report.textContent);
      if (!document.querySelector("[role=status]")?.textContent.startsWith(turns[0]?.[0])) return;
      const effect = document.querySelector("input[type=range]");
      effect.value = turns.shift()[1];
      effect.dispatchEvent(new Event("input"));
    }).observe(document, { childList: true, characterData: true, subtree: true });
  });
  await page.goto("");
  await expect(report(page)).toBeVisible();
  expect(await page.evaluate(() => [...window.shown])).toEqual([
    expect.stringContaining("No strong evidence"),
  ]);

  await page.getByLabel("Seed").fill("");
  await expect(page.getByRole("alert")).toContainText("seed");
  await expect(report(page)).toHaveCount(0);
  await expect(page.locator("pre", { hasText: "<rf-spec-check" })).toContainText('size="10">');
  await expect(page.getByLabel("Quadratic effect")).toHaveValue("0");
});

test("the screen names and draws each study's fault, and repairs it", async ({ page }) => {
  await page.goto("");
  const faults = { heteroscedastic: "spread", ar1: "serial", slope: "slope" };
  const first = page.locator(".finding").first();
  for (const [study, kind] of Object.entries(faults)) {
    await page.getByLabel("Fault in the data").selectOption(study);
    await expect(first).toHaveAttribute("data-kind", kind);
    await expect(first.getByRole("img")).toBeVisible();
  }

  await first.getByRole("button", { name: "Try this repair" }).click();
  const models = first.getByRole("list", { name: "Before and after" }).getByRole("listitem");
  await expect(models.first()).toContainText("(1 | cluster)");
  await expect(models.last()).toContainText("time | cluster)");
  await expect(first.getByRole("table", { name: "effects, before and after" })).toContainText(
    "time",
  );

  await page.getByRole("button", { name: "Find the best repairs" }).click();
  const path = page.locator(".repair").last();
  await expect(page.locator(".repair")).toHaveCount(2);
  await path.getByText("The repaired model as code").click();
  await expect(path.getByRole("group", { name: "R", exact: true })).toContainText("lmer(");

  for (const [colorScheme, width] of [
    ["light", 1280],
    ["dark", 390],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
      .toBeLessThanOrEqual(width);
    await expectAccessible(page);
  }
});

test("the keyboard reaches the views, and About credits the author", async ({ page }) => {
  await page.goto("#about");
  await expect(page.getByRole("main")).toContainText("Katherine Delno");
  await expectAccessible(page);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Live panel" })).toHaveAttribute(
    "aria-current",
    "page",
  );
  await page.getByLabel("Fault in the data").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByLabel("Quadratic effect")).toHaveValue("0.31");
});
