// Links, saved analyses and study files as the builds of versions 2 and 3 wrote them. Those of
// version 1 are tested with the takeaways and the lab.
import { readFileSync } from "node:fs";
import { expect, fixture, test } from "./fixtures.js";
import { check, download, formula, openFile, press, resultsJson } from "./workbench-helpers.js";

const read = (name) => readFileSync(fixture(name), "utf8");

for (const name of ["v2", "v2-counts", "v2-wide", "v3", "v3-wide"]) {
  const stored = JSON.parse(read(`analysis-${name}.json`));
  const { result } = stored.runs.at(-1).outcome;

  test(`analysis-${name} opens with each result as it was saved`, async ({ page }) => {
    page.on("dialog", (dialog) => dialog.accept());
    await openFile(page, fixture(`analysis-${name}.json`));
    await expect(formula(page)).toHaveValue(stored.settings.formula);
    await expect(page.getByRole("region", { name: "Data" })).toContainText("An earlier release");
    await expect(page.locator(".outcome")).toContainText(result.headline.title);
    expect(await resultsJson(page)).toMatchObject(result);
    const repairs = Object.values(stored.runs.at(-1).sequels.repairs);
    await expect(page.locator(".repair")).toHaveCount(repairs.length);
    const report = String((await download(page, "Download the report")).buffer);
    expect(report).toContain(result.headline.title);

    // It survives being saved in today's format.
    await openFile(page, { ...(await download(page, "Save the analysis")), name: "again.json" });
    await expect(page.locator(".last-step")).toContainText("again.json");
    expect(await resultsJson(page)).toMatchObject(result);
    for (const [index, { outcome }] of stored.runs.slice(0, -1).entries()) {
      await press(page, `Show model ${index + 1}`);
      await expect(formula(page)).toHaveValue(outcome.result.fit.formula);
      expect(await resultsJson(page)).toMatchObject(outcome.result);
    }
  });

  test(`link-${name} gives the fit that it gave then`, async ({ page }) => {
    await page.goto(read(`link-${name}.txt`).trim());
    if (!stored.example) {
      await page.getByText("This link holds settings").waitFor();
      const buffer = Buffer.from(stored.file.base64, "base64");
      await openFile(page, { name: stored.file.name, mimeType: "", buffer });
    }
    await expect(formula(page)).toHaveValue(stored.settings.formula);
    await check(page);
    const { fit } = await resultsJson(page);
    expect([fit.n_obs, Object.keys(fit.fixed)]).toEqual([
      result.fit.n_obs,
      Object.keys(result.fit.fixed),
    ]);
    expect(fit.loglik).toBeCloseTo(result.fit.loglik, 3);
  });
}

test("a study file of 0.2.0 opens with all its replicates", async ({ page }) => {
  await page.goto("#lab");
  await page.getByLabel("Open a saved study").setInputFiles(fixture("study-v1-0.2.0.jsonl"));
  await expect(page.locator(".held")).toHaveText("6 of 6 replicates");
  await page.getByText("The rates as a table").click();
  await expect(
    page.getByRole("table", { name: "Detection rates" }).locator("tbody tr"),
  ).toHaveCount(3);
  await expect(page.getByLabel("Seed")).toHaveValue("7");
});
