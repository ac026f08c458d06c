import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT, example, expect, expectAccessible, test } from "./fixtures.js";
import {
  check,
  chip,
  enter,
  formula,
  headline,
  makeQuick,
  openFile,
  picker,
  press,
  resultsJson,
  showPickers,
  textFile,
} from "./workbench-helpers.js";

const SLEEP = example("sleepstudy.csv");
const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

async function drop(page, name, text) {
  await page.getByText("Choose a file").waitFor({ state: "attached" });
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent(".workbench", "drop", { dataTransfer });
}

test("dropped ChickWeight is flagged and sleepstudy with slopes is not, with no request elsewhere", async ({
  page,
  site,
}) => {
  const requests = [];
  page.context().on("request", (request) => requests.push(request));
  await page.goto("#data");
  await drop(page, "ChickWeight.csv", example("ChickWeight.csv"));
  await expect(formula(page)).toHaveValue("weight ~ factor(Diet) * Time + (Time | Chick)");
  await formula(page).fill("log(weight) ~ Time * factor(Diet) + (Time | Chick)");
  await makeQuick(page, { trees: 500 });
  await check(page);
  const chicks = await resultsJson(page);
  expect(chicks.flagged).toBe(true);
  expect(chicks.observed).toBeCloseTo(0.46, 1);

  await drop(page, "sleepstudy.csv", SLEEP);
  await expect(formula(page)).toHaveValue("Reaction ~ Days + (Days | Subject)");
  await showPickers(page);
  await chip(page, "Slopes that vary by Subject", "Days").uncheck();
  await expect(formula(page)).toHaveValue("Reaction ~ Days + (1 | Subject)");
  await chip(page, "Slopes that vary by Subject", "Days").check();
  await expect(formula(page)).toHaveValue("Reaction ~ Days + (Days | Subject)");
  await check(page);
  expect(await resultsJson(page)).toMatchObject({ flagged: false, B: 500, trees: 500 });

  const sent = requests.filter((request) => /^http/.test(request.url()));
  expect(sent.filter((r) => !r.url().startsWith(site.url) || r.method() !== "GET")).toEqual([]);
  const stored = async () => [
    localStorage.length,
    sessionStorage.length,
    document.cookie,
    await indexedDB.databases(),
  ];
  expect(await page.evaluate(stored)).toEqual([0, 0, "", []]);
});

test("Framingham, as it is handed out, reaches the published AIC by pickers alone", async ({
  page,
}) => {
  const file = join(ROOT, "..", "shared", "reference", "data", "framingham_wide.dat");
  test.skip(!existsSync(file), "the reference folder ../shared is absent");
  await openFile(page, file);
  await press(page, "Treat -9 as missing");
  await expect(picker(page, "Missing code of V3")).toHaveValue("-9");
  await enter(page, "Name of V1", "age");
  await page.getByText("Wide to long", { exact: true }).click();
  for (const visit of [0, 1, 2, 3, 4, 5]) {
    await chip(page, "Repeated columns", `V${6 + visit}`).check();
    await enter(page, `Time of V${6 + visit}`, 2 * visit);
  }
  await enter(page, "Name of the measure", "cholesterol");
  await press(page, "Reshape");
  await picker(page, "What is compared?").selectOption("time");
  await showPickers(page);
  await chip(page, "Slopes that vary by id", "time").uncheck();
  await expect(formula(page)).toHaveValue("cholesterol ~ time + (1 | id)");
  for (const name of ["age", "V2", "V3"]) await chip(page, "Fixed effects", name).check();
  await expect(page.locator(".rows")).toContainText("13,660 of 15,804 rows");
  await makeQuick(page, { trees: 5, screen: false });
  await check(page);
  await expect(page.locator(".comparison tbody")).toContainText(/13,660\s*130,707\.75/);
});

test("pickers and the formula stay in step, and bad input loses nothing", async ({ page }) => {
  await page.goto("#data");
  await page.getByRole("button", { name: "dietox" }).click();
  await showPickers(page);
  await chip(page, "Fixed effects", "Evit").uncheck();
  await picker(page, "Add a term").selectOption({ label: "Time × Cu" });
  await picker(page, "Add a grouping factor").selectOption("Litter");
  await picker(page, "Correlation of errors").selectOption("ar1");
  await picker(page, "Variance of errors").selectOption("power");
  await expect(formula(page)).toHaveValue(
    "Weight ~ Time + Cu + Time:Cu + (1 | Pig) + (1 | Litter)",
  );

  await formula(page).fill("Feed ~ Time * Evit + (Time || Pig)");
  await expect(picker(page, "What was measured?")).toHaveValue("Feed");
  await expect(chip(page, "Fixed effects", "Time × Evit")).toBeChecked();
  await expect(page.getByLabel("Let the slopes and the intercept correlate")).not.toBeChecked();
  await expect(page.getByText("72 rows were dropped for missing values (Feed: 72)")).toBeVisible();

  await formula(page).fill("Feed ~ Tme + (1 | Pig)");
  await formula(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Did you mean 'Time'?");
  await expect(formula(page)).toHaveValue("Feed ~ Tme + (1 | Pig)");

  await formula(page).fill("Weight ~ Time + (1 | Pig)");
  await expect(page.locator(".rows")).toContainText("all 861 rows");
  await openFile(page, textFile("corrected.csv", example("dietox.csv").replace(/.*\n$/, "")));
  await expect(page.locator(".rows")).toContainText("all 860 rows");
  await page.getByRole("combobox", { name: "When?", exact: true }).selectOption("Feed");
  await expect(formula(page)).toHaveValue("Weight ~ Feed + (1 | Pig)");
  await page.getByRole("combobox", { name: "When?", exact: true }).selectOption("Time");
  await expect(formula(page)).toHaveValue("Weight ~ Time + (1 | Pig)");
  await enter(page, "Name of Time", "week no");
  await expect(formula(page)).toHaveValue("Weight ~ `week no` + (1 | Pig)");
  await makeQuick(page, { screen: false });
  await picker(page, "Estimation").selectOption("ml");
  await check(page);
  const fit = { correlation: "ar1(`week no`)", variance: "power(`week no`)", reml: false };
  expect((await resultsJson(page)).fit).toMatchObject(fit);
});

test("a pasted table's doubts are answered by buttons; then τ, a repair and the comparison", async ({
  page,
}) => {
  await page.goto("#data");
  await press(page, "Paste a table");
  await page.getByLabel("paste them here").fill(`${SLEEP}<0.5,3,308\n`.replaceAll(",", "\t"));
  await press(page, "Use this table");
  await expect(page.getByRole("alert")).toContainText(/'Reaction'.*row 181.*'<0.5'/);
  await expectAccessible(page);
  await press(page, "Treat it as missing");
  await expect(page.locator(".rows")).toContainText("180 of 181 rows");
  await showPickers(page);
  await chip(page, "Slopes that vary by Subject", "Days").uncheck();
  await makeQuick(page);
  await check(page);
  await expect(headline(page)).toHaveAttribute("data-status", "flag");
  const before = await resultsJson(page);

  await page.getByLabel("another threshold").fill("0.2");
  await expect(page.locator(".outcome .report")).toContainText(/threshold:\s+0\.2/);
  expect(await resultsJson(page)).toMatchObject({ threshold: 0.2, null: before.null });
  await page.getByLabel("another threshold").fill("0.05");
  await expect(page.locator(".outcome .report")).toContainText(/threshold:\s+0\.05/);

  await page.locator("[data-kind=slope]").getByRole("button", { name: "Try this repair" }).click();
  await press(page, "Use this model");
  const rows = page.locator(".comparison tbody tr");
  await expect(rows).toHaveCount(2);
  await expect(formula(page)).toHaveValue("Reaction ~ Days + (Days | Subject)");
  await expect(rows.first()).toContainText("38.8"); // lme4's AICs are 1794.47 and 1755.63.

  await picker(page, "Add a term").selectOption({ label: "Days squared" });
  await expect(headline(page)).toHaveCount(0);
  await check(page);
  await expect(rows.first()).toContainText("under REML the fixed effects must be the same");
  await press(page, "Show model 1");
  await expect(formula(page)).toHaveValue("Reaction ~ Days + (1 | Subject)");
  await expect(headline(page)).toHaveAttribute("data-status", "flag");
});

test("Stop keeps the draws, and gives a verdict only if they are enough", async ({ page }) => {
  await page.goto("#data");
  await page.getByRole("button", { name: "sleepstudy" }).click();
  await makeQuick(page, { B: 20_000, trees: 500, screen: false });
  for (const enough of [true, false]) {
    if (!enough) await enter(page, "Permutations", 40).then(() => enter(page, "Trees", 50_000));
    await press(page, "Check the model");
    await expect(page.locator(".outcome .stages")).toContainText(
      enough ? /: [\d,]{3,} of 20,000.* left/ : /: \d of 40/,
    );
    await press(page, "Stop");
    await expect(page.locator(".outcome .report")).toContainText(
      enough ? "No strong evidence of model misspecification" : "No verdict: too few permutations",
    );
    await expect(page.locator(".outcome .stages")).toContainText("Stopped after");
    await expect(page.locator(".rule .facts")).toContainText(
      enough ? /Permutation p[^–]/ : "Permutation p–",
    );
    await expect(headline(page)).toContainText(/published rule|No strong evidence/);
    // R² is under τ, so no draw could have changed the headline.
    await expect(headline(page)).toHaveAttribute("data-status", "small");
    expect(await resultsJson(page)).toMatchObject({
      stopped: true,
      flagged: enough ? false : null,
      pvalue: enough ? expect.any(Number) : null,
    });
  }
});

test("residuals from elsewhere need an answer about their errors", async ({ page }) => {
  await openFile(page, textFile("fit.csv", SLEEP.replace("Reaction", "RESID_1")));
  await showPickers(page);
  await page.getByLabel("Residuals from elsewhere").check();
  await picker(page, "Residuals").selectOption("RESID_1");
  await expect(page.getByText("Say whether the model had")).toBeVisible();
  await page.getByLabel("these are raw residuals").check();
  await press(page, "Check the residuals");
  await expect(page.getByText("There can be no verdict")).toBeVisible();
  await expect(page.locator(".outcome")).toBeHidden();
  await expectAccessible(page);
  await page.getByLabel("No: independent errors").check();
  await makeQuick(page);
  await check(page);
  expect(await resultsJson(page)).toMatchObject({ fit: null, predictors: ["Days", "Subject"] });
});

test("the keyboard alone reaches a result; every state is accessible at 390 px, dark and light", async ({
  page,
}) => {
  const audit = async () => {
    for (const [colorScheme, width] of [
      ["dark", 390],
      ["light", 1280],
    ]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      await expect.poll(() => fitsWidth(page)).toBe(true);
      await expectAccessible(page);
    }
  };
  const tabTo = async (target) => {
    await target.waitFor();
    for (let presses = 0; presses < 60; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) break;
      await page.keyboard.press("Tab");
    }
    await expect(target).toBeFocused({ timeout: 1000 });
  };
  await page.goto("#data");
  await tabTo(page.getByRole("button", { name: "sleepstudy" }));
  await audit();
  await page.keyboard.press("Enter");
  await tabTo(page.getByText("Change the model", { exact: true }));
  await page.keyboard.press("Enter");
  await tabTo(chip(page, "Slopes that vary by Subject", "Days"));
  await page.keyboard.press("Space");
  await expect(formula(page)).toHaveValue(/\(Days \| Subject\)/);
  await expect(chip(page, "Slopes that vary by Subject", "Days")).toBeFocused();
  await tabTo(page.getByRole("button", { name: "Check the model" }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "Download the report" }));
  await page.evaluate(() =>
    document.querySelectorAll("details").forEach((box) => (box.open = true)),
  );
  await audit();

  await openFile(page, textFile("study.sav", "$FL2@(#) IBM SPSS STATISTICS"));
  await expect(page.getByRole("alert")).toContainText("This SPSS file cannot be read");
  await audit();
});
