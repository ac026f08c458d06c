// One change to a model leaves the rest of it as the user had it.
import { expect, test } from "./fixtures.js";
import {
  chip,
  enter,
  formula,
  openFile,
  picker,
  quickLink,
  showPickers,
  textFile,
  workOnShow,
} from "./workbench-helpers.js";

const named = (page) =>
  page.getByRole("group", { name: "Effects that you care about" }).locator(".choice");

test("a named effect follows its column's name and its reference, or its loss is said", async ({
  page,
}) => {
  await page.goto(quickLink("dietox", { formula: "Weight ~ Time * Cu + (1 | Pig)" }));
  await showPickers(page);
  await picker(page, "Name an effect").selectOption("Time:CuCu035");
  await enter(page, "Name of Cu", "copper dose");
  await expect(named(page)).toHaveText(["Time:`copper dose`Cu035"]);
  await page.getByText("More options").click();
  await picker(page, "Reference of copper dose").selectOption("Cu035");
  await expect(named(page)).toHaveText(["Time:`copper dose`Cu000"]);
  await enter(page, "Formula", "Weight ~ Time + (1 | Pig)");
  await expect(named(page)).toHaveCount(0);
  await expect(page.locator(".plan")).toContainText(
    "no longer has the effect Time:`copper dose`Cu000",
  );
});

test("the kind of response follows the response", async ({ page }) => {
  const rows = Array.from({ length: 60 }, (_, i) =>
    [
      i % 12,
      Math.floor(i / 12),
      (50 + 9 * Math.sin(i * i)).toFixed(2),
      i % 7 < 3 ? "yes" : "no",
      i % 5,
      i % 9,
    ].join(),
  );
  await openFile(
    page,
    textFile("a.csv", ["id,week,score,better,falls,visits", ...rows].join("\n")),
  );
  await enter(page, "Formula", "score ~ week + (1 | id)");
  const kind = picker(page, "Kind of response");
  async function expectKind(response, family) {
    await picker(page, "What was measured?").selectOption(response);
    await expect(formula(page)).toHaveValue(new RegExp(`^${response} ~`));
    await expect(kind).toHaveValue(family);
  }
  await expectKind("better", "binomial");
  await expectKind("score", "gaussian");
  await expect(page.locator(".rows")).toContainText("all 60 rows");
  await expectKind("falls", "gaussian");
  await kind.selectOption("poisson");
  await expectKind("visits", "poisson");
  await expectKind("score", "gaussian");
});

test("going to another kind of model and back restores the model, with what was changed there", async ({
  page,
}) => {
  const settings = {
    formula: "Weight ~ Time + (Time | Pig)",
    correlation: "ar1(Time)",
    time: "Time",
  };
  await page.goto(
    quickLink("dietox", { ...settings, predictors: "~ Time + Pig", effects: ["Time"] }),
  );
  await showPickers(page);
  const mode = (name) => page.getByRole("radio", { name }).check();
  await expect(formula(page)).toHaveValue(settings.formula);
  const before = await workOnShow(page);
  for (const other of ["Repeated measures", "Residuals from"]) {
    await mode(other);
    expect(await workOnShow(page)).not.toEqual(before);
    await mode("Mixed model");
    expect(await workOnShow(page)).toEqual(before);
  }

  await mode("Repeated measures");
  await enter(page, "Name of Time", "week");
  await mode("Mixed model");
  await expect(formula(page)).toHaveValue("Weight ~ week + (week | Pig)");
  await mode("Repeated measures");
  await chip(page, "Fixed effects", "Cu").check();
  await mode("Mixed model");
  await expect(formula(page)).toHaveValue("Weight ~ factor(week) + Cu + (week | Pig)");
  await expect(picker(page, "Correlation of errors")).toHaveValue("ar1");
});
