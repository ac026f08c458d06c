// What one table's settings do, and do not do, to the next table or sheet.
import { example, expect, fixture, test } from "./fixtures.js";
import { MEASURES, wideStudy } from "./tables.js";
import {
  check,
  chip,
  download,
  enter,
  firstRows,
  formula,
  makeQuick,
  openFile,
  paste,
  picker,
  press,
  textFile,
  workOnShow,
} from "./workbench-helpers.js";

const rows = (page) => page.locator(".rows");
const column = async (page, name) => (await firstRows(page)).slice(0, 3).map((row) => row[name]);

test("a second pasted table is stacked at its own times", async ({ page }) => {
  await paste(page, wideStudy({ times: [0, 4, 12] }));
  await press(page, "Change columns or times");
  await enter(page, "Time of bp_12", 13);
  await expect(page.getByText(/^This looks like wide.* 0, 4, 13\./)).toBeVisible();
  await press(page, "Reshape");
  expect(await column(page, "time")).toEqual(["0", "4", "13"]);
  await paste(page, wideStudy({ times: [1, 6, 24] }));
  await press(page, "Make it long");
  expect(await column(page, "time")).toEqual(["1", "6", "24"]);
});

test("measures stay paired by time when a column is unticked and ticked again", async ({
  page,
}) => {
  await paste(page, wideStudy({ times: [0, 12, 4] }));
  await press(page, "Make it long");
  const before = await firstRows(page);
  expect(await column(page, "hr")).toEqual(["100", "104", "112"]);
  await press(page, "Change");
  await chip(page, "Repeated columns", "bp_12").uncheck();
  await chip(page, "Repeated columns", "bp_12").check();
  await expect(picker(page, "Time of bp_12")).toHaveAccessibleDescription("With hr_12");
  await press(page, "Reshape");
  expect(await firstRows(page)).toEqual(before);

  await press(page, "Change");
  await chip(page, "Repeated columns", "bp_12").uncheck();
  await chip(page, "Repeated columns of measure 2", "hr_4").uncheck();
  await press(page, "Reshape");
  await expect(page.getByRole("alert")).toContainText("bp_4 and hr_12 would share a row");
  expect(await firstRows(page)).toEqual(before);
});

test("an answer about the decimal mark goes only to a file that raises the same question", async ({
  page,
}) => {
  const times = [0, 4, 12];
  const right = times.map((time) => String(MEASURES.bp(1, time)));
  await paste(page, wideStudy({ times, mark: "," }));
  await press(page, "Make it long");
  await press(page, `Read it as ${right[0]}`);
  for (const [letter, mark] of ["Q,", "R."]) {
    await paste(page, wideStudy({ times, letter, mark }));
    expect(await column(page, "id")).toContain(`${letter}1`);
    expect(await column(page, "bp")).toEqual(right);
    await expect(rows(page)).toContainText("all 24 rows");
  }
});

test("the work on each sheet outlives Show, saving and a corrected copy", async ({ page }) => {
  const turnTo = (sheet) =>
    picker(page, "Sheet")
      .selectOption(sheet)
      .then(() => workOnShow(page));
  await openFile(page, fixture("sleepstudy.xlsx"));
  await enter(page, "Missing code of Reaction", 249.56);
  await makeQuick(page, { screen: false });
  await check(page);
  const long = await workOnShow(page);
  await turnTo("Wide");
  await press(page, "Make it long");
  await enter(page, "Missing code of Reaction", "249.56; 258.7047");
  await expect(rows(page)).toContainText("178 of 180 rows");
  const wide = await workOnShow(page);

  await press(page, "Show model 1");
  expect(await workOnShow(page)).toEqual(long);
  expect(await turnTo("Wide")).toEqual(wide);

  const saved = await download(page, "Save");
  await page.reload();
  await openFile(page, saved);
  expect(await turnTo("Long")).toEqual(long);
  expect(await turnTo("Wide")).toEqual(wide);

  await openFile(page, fixture("sleepstudy.xlsx"));
  await expect(page.getByText("were kept")).toBeVisible();
  expect(await turnTo("Long")).toEqual(long);

  const { sheets, real, ...second } = { ...JSON.parse(saved.buffer), version: 2 };
  expect([sheets.length, real]).toEqual([1, []]);
  await openFile(page, textFile("version-2.json", JSON.stringify(second)));
  const remark = expect.stringContaining("An earlier release");
  expect(await workOnShow(page)).toEqual(wide.toSpliced(1, 0, remark));
});

test("a corrected copy that lacks an unused column gets the cleaning and the model", async ({
  page,
}) => {
  const pigs = example("dietox.csv")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const without = (name) =>
    textFile("copy.csv", pigs.map((row) => row.toSpliced(pigs[0].indexOf(name), 1)).join("\n"));
  await openFile(page, textFile("pigs.csv", pigs.join("\n")));
  await enter(page, "Name of Feed", "food");
  await enter(page, "Missing code of food", 0);
  await enter(page, "Name of Weight", "kg");
  await enter(page, "Missing code of Time", 12);
  await enter(page, "Formula", "kg ~ Time + Cu + (Time | Pig)");
  await expect(rows(page)).toContainText("792 of 861 rows");

  await openFile(page, without("Feed"));
  await expect(page.getByText("were kept. This file lacks food.")).toBeVisible();
  await expect(formula(page)).toHaveValue("kg ~ Time + Cu + (Time | Pig)");
  await expect(rows(page)).toContainText("792 of 861 rows");
  await openFile(page, without("Cu"));
  await expect(rows(page)).toContainText("all 861 rows");
});
