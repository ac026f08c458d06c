// Counts and yes/no responses, from the pickers to the take-aways.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { PYTHON, ROOT, example, expect, expectAccessible, openEngine, test } from "./fixtures.js";
import {
  check,
  chip,
  download,
  formula,
  headline,
  makeQuick,
  openFile,
  picker,
  press,
  quickLink,
  resultsJson,
  showPickers,
  textFile,
} from "./workbench-helpers.js";

const SEIZURES = "y ~ lbase + trt + lage + period + (1 | subject)";

test("one button refits a linear model of counts, and the analysis comes back whole", async ({
  page,
}) => {
  await page.goto(quickLink("epil", { formula: SEIZURES }));
  await check(page);
  await expect(headline(page)).toContainText("This is a count response");
  await headline(page).getByRole("button", { name: "Refit as a negative binomial model" }).click();
  await expect(picker(page, "Kind of response")).toHaveValue("negative_binomial");
  await expect(page.locator(".outcome .results")).toContainText("rate ratio");
  await page.locator(".outcome > .run[data-state=done]").waitFor();
  await expect(page.locator(".comparison")).toContainText("generalised");

  await expect(page.locator(".finding[data-kind=zeros]")).toContainText("23 zeros");
  await expectAccessible(page);
  const report = String((await download(page, "Download the report")).buffer);
  expect(report).toMatch(/rate ratio[^]*23 zeros[^]*quadrature/);

  const result = await resultsJson(page);
  const script = String((await download(page, "Python script")).buffer);
  const options = { cwd: join(ROOT, "examples"), encoding: "utf8" };
  const printed = execFileSync(PYTHON, ["-X", "utf8", "-c", script], options);
  expect(printed).toContain(result.screen.summary);
  expect(String((await download(page, "Residuals as CSV")).buffer)).toContain("quantile");

  const saved = await download(page, "Save the analysis");
  await page.reload();
  await openFile(page, saved);
  await expect(picker(page, "Kind of response")).toHaveValue("negative_binomial");
  expect(await resultsJson(page)).toEqual(result);
});

test("the pickers write an exposure and totals, and a repair adds an effect for each row", async ({
  page,
}) => {
  await openFile(page, textFile("cbpp.csv", example("cbpp.csv")));
  await formula(page).fill("incidence ~ 1 + (1 | herd)");
  await picker(page, "Kind of response").selectOption("poisson");
  await showPickers(page);
  await picker(page, "Exposure, if it is a rate").selectOption({ label: "size" });
  await chip(page, "Fixed effects", "period").check();
  await expect(formula(page)).toHaveValue("incidence ~ period + offset(log(size)) + (1 | herd)");

  await picker(page, "Kind of response").selectOption("binomial");
  await expect(page.locator(".plan")).toContainText("A yes/no response has two values");
  await picker(page, "Out of").selectOption("size");
  await expect(formula(page)).toHaveValue(
    "cbind(incidence, size - incidence) ~ period + (1 | herd)",
  );
  await makeQuick(page);
  await check(page);
  await expect(headline(page)).toContainText("Add a random intercept for each row");
  await press(page, "Try this repair");
  await press(page, "Use this model");
  await expect(picker(page, "Grouping factor 2")).toContainText("Each row");
  await page.locator(".outcome > .run[data-state=done]").waitFor();
  expect((await resultsJson(page)).screen.findings).toEqual([]);
});

test("engine.check fits a yes/no response, and names a separating predictor", async ({
  page,
  site,
}) => {
  await openEngine(page, site);
  const checked = (formula) =>
    page.evaluate((request) => window.engine.check(request).catch((error) => error.message), {
      data: example("epil.csv"),
      formula,
      family: "binomial",
      quadrature: 1,
      B: 40,
      trees: 20,
    });
  const { fit, screen } = await checked("I(y > 4) ~ lbase + trt + period + (1 | subject)");
  const answers = JSON.parse(example("../tests/answers/generalised.json"));
  const answer = answers.find(({ formula }) => formula === fit.formula);
  expect(fit.loglik).toBeCloseTo(answer.loglik, 2);
  expect(screen.checks.find(({ kind }) => kind === "zeros").not_run).toContain("yes/no");
  const separated = await checked("I(y > 90) ~ trt + (1 | subject)");
  expect(separated.fit.summary).toMatch(/at least[^]*Separation: trt/);
});
