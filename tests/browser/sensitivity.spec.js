// The study's line and the sensitivity table, from the answer to the next model.
import { expect, expectAccessible, test } from "./fixtures.js";
import {
  check,
  download,
  enter,
  formula,
  makeQuick,
  openFile,
  picker,
  press,
  quickLink,
  textFile,
} from "./workbench-helpers.js";

const table = (page) => page.locator(".outcome .sensitivity");

/** A stepped wedge whose effect builds up, with noise that needs no seed. */
function wedge() {
  const rows = Array.from({ length: 18 * 7 * 3 }, (_, row) => {
    const [clinic, period] = [Math.floor(row / 21), Math.floor(row / 3) % 7];
    const since = Math.max(period - (clinic % 6), 0);
    const y = 0.4 * since + Math.sin(clinic * clinic) + 0.6 * Math.sin(row * row);
    return [clinic, period, Number(since > 0), y.toFixed(3)].join();
  });
  return textFile("wedge.csv", ["clinic,period,treated,y", ...rows].join("\n"));
}

test("a contradicted model gives both figures, and one button makes a row the model", async ({
  page,
}) => {
  await openFile(page, wedge());
  await enter(page, "Formula", "y ~ treated + factor(period) + (1 | clinic)");
  await makeQuick(page);
  await check(page);
  const answer = page.locator(".outcome .answer");
  await expect(answer).toContainText(/The data contradicts the model.*Your model gives/s);
  await expect(table(page).locator("tr", { hasText: "the figure to report" })).toContainText(
    "With a size for each time since the start",
  );
  await expect(table(page).getByRole("img")).toHaveCount(2);
  await expectAccessible(page);
  const report = String((await download(page, "Download the report")).buffer);
  expect(report).toContain("With a size for each time since the start");

  await press(page, "Use: With a size for each time since the start");
  await expect(formula(page)).toHaveValue(/onset\(/);
  await expect(table(page).locator("tr", { hasText: "The figure to report" })).toContainText(
    "Your model, with checked errors",
  );
});

test("the study's guesses show, one click changes them, and a marked question leads", async ({
  page,
}) => {
  const settings = { formula: "weight ~ Time * factor(Diet) + (1 | Chick)" };
  await page.goto(quickLink("ChickWeight", settings));
  await check(page);
  const line = page.locator(".outcome .study-line");
  await expect(line.locator(".guess")).toHaveText(["compared by Diet", "measured at 12 times"]);
  await picker(page, "Main question").selectOption({ label: "Diet by Time, as a whole" });
  await expect(page.locator(".outcome .answer")).toContainText("Your main conclusion stands");

  await press(page, "Change the study");
  await expect(picker(page, "What is compared?")).toBeInViewport();
  await picker(page, "Was it randomised?").selectOption({ label: "Yes, by Chick" });
  await check(page);
  await expect(line).toContainText("randomised to Diet 1, 2, 3 or 4");
  await expect(page.locator(".outcome .answer")).toContainText("Effect found");
});
