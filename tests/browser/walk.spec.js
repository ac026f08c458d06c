// Seeded random walks through the workbench.
import { example, expect, fixture, test } from "./fixtures.js";
import { BAD_FILES, MEASURES, PEOPLE, sleepWith, wideStudy } from "./tables.js";
import {
  check,
  chip,
  enter,
  firstRows,
  headline,
  makeQuick,
  openFile,
  paste,
  picker,
  press,
  settle,
  textFile,
  workOnShow,
} from "./workbench-helpers.js";

function dice(state) {
  const below = (n) => (state = (state * 48_271) % 2_147_483_647) % n;
  return { below, any: (items) => items[below(items.length)] };
}

/** Presses a button if it is on show, and says whether it was. */
async function pressIfThere(page, name) {
  const button = page.locator("button").getByText(name, { exact: true }).first();
  return (await button.isVisible()) && button.click().then(() => true);
}

/** Undo and Redo must restore each state, and a step that fails must change nothing. */
async function walk(page, steps, act, inspect = async () => {}) {
  // The form of "Wide to long" is a draft, which Undo leaves as it was typed.
  const look = async () => [
    ...(await workOnShow(page, ".problem, [aria-label=Data] details:has(.chips)")),
    await page.locator("[aria-label='First rows'], .outcome .headline").allTextContents(),
  ];
  const states = [await look()];
  let failures = 0;
  for (let step = 0; step < steps; step++) {
    await act();
    await page.evaluate(() => document.activeElement.blur());
    const now = await look();
    if (await pressIfThere(page, "Dismiss")) {
      failures++;
      expect(now, `failed step ${step}`).toEqual(states.at(-1));
    } else if (JSON.stringify(now) !== JSON.stringify(states.at(-1))) {
      await page.keyboard.press("Control+z");
      expect(await look(), `Undo of step ${step}`).toEqual(states.at(-1));
      await page.keyboard.press("Control+y");
      expect(await look(), `Redo of step ${step}`).toEqual(now);
      states.push(now);
    }
    await inspect(step);
  }
  const changes = states.length - 1;

  // And all the way back. A step that changed nothing on show has no state of its own.
  while (states.length > 1) {
    await page.locator(".toolbar").getByText("Undo", { exact: true }).click();
    const now = await look();
    if (JSON.stringify(now) !== JSON.stringify(states.at(-1))) states.pop();
    expect(now).toEqual(states.at(-1));
  }
  return { failures, changes };
}

test("Undo and Redo restore each state, and a failed step changes nothing", async ({ page }) => {
  const { below, any } = dice(20_251);
  const anyOf = async (selector) => any(await page.locator(`.setup ${selector}`).all());
  const files = [
    fixture("sleepstudy.xlsx"),
    textFile("sleep.csv", sleepWith(-9, "?")),
    textFile("pigs.csv", example("dietox.csv")),
  ];
  const actions = [
    () => openFile(page, any(BAD_FILES)),
    () => openFile(page, any(files)),
    () =>
      page
        .locator(".setup input.code")
        .last()
        .fill(any(["0", "1; 2", "1,5"])),
    () =>
      page
        .locator(".variables th input")
        .first()
        .fill(any(["y", "Days", "a b"])),
    () => picker(page, "Seed").fill(any(["3", "", "-1", "x"])),
    async () => (await anyOf("form [type=checkbox]:visible")).click(),
    ...Array(3).fill(async () => {
      const menu = await anyOf("select:visible:enabled:not(.problem *, details:has(.chips) *)");
      await menu.selectOption({ index: below(await menu.locator("option").count()) });
    }),
  ];

  await openFile(page, files[0]);
  await makeQuick(page, { screen: false });
  await page.getByText("Reading options").click();
  await check(page);
  const { failures, changes } = await walk(page, 50, () => any(actions)());
  expect(failures).toBeGreaterThan(5);
  expect(changes).toBeGreaterThan(15);
  await expect(headline(page)).toBeVisible();
});

test("through reshaping, renaming and second files, each cell keeps its person and time", async ({
  page,
}) => {
  const { any } = dice(77);
  // The letter of each person's id tells which of these is on show.
  const studies = {
    A: { times: [0, 12, 4], mark: "," },
    B: { times: [0, 12, 4], mark: ".", site: false },
    C: { times: [1, 24, 6], mark: "." },
    D: { times: [1, 24, 6], mark: ",", site: false },
  };
  const open = (letter) => paste(page, wideStudy({ letter, ...studies[letter] }));
  let renamings = 0;

  const renamed = (name) => (renamings++, `${name}${any(["x", "y"])}`);

  /** Ticks a column afresh, perhaps renames what the form makes, and reshapes. */
  async function reshapeAgain() {
    const form = page.locator("details", { hasText: "Wide to long" });
    await form.evaluate((details) => (details.open = true));
    const name = any(await form.locator(".choice:has(:checked)").allTextContents());
    const box = chip(page, `Repeated columns${name.startsWith("hr") ? " of measure 2" : ""}`, name);
    await box.uncheck();
    await box.check();
    const label = any([null, "Name of the measure", "Name of the time column"]);
    if (label) await enter(page, label, renamed(await picker(page, label).inputValue()));
    await press(page, "Reshape");
  }
  async function renameId() {
    const name = await page.locator("[aria-label^='Name of id']").inputValue();
    await enter(page, `Name of ${name}`, renamed(name));
  }
  const actions = [
    ...Array(2).fill(() => open(any(Object.keys(studies)))),
    async () =>
      (await pressIfThere(page, "Make it long")) || pressIfThere(page, "Make it wide again"),
    reshapeAgain,
    renameId,
  ];
  // A question about the decimal mark is answered before anything else.
  const act = async () => (await pressIfThere(page, /^Read it as \d\.\d+$/)) || any(actions)();

  const stacked = new Set();
  async function inspect(step) {
    const rows = await firstRows(page);
    const cell = (row, start) => Object.entries(row).find(([name]) => name.startsWith(start))?.[1];
    const letter = cell(rows[0], "id")[0];
    const { times } = studies[letter];
    const isLong = cell(rows[0], "time") !== undefined;
    const size = `${PEOPLE * (isLong ? times.length : 1)} rows`;
    await expect(page.locator(".file"), `step ${step}`).toContainText(size);
    if (!isLong) return;
    stacked.add(letter);
    const found = rows.map((row) => [
      Number(cell(row, "id").slice(1)),
      ...["time", "bp", "hr"].map((name) => Number(cell(row, name).replace(",", "."))),
    ]);
    const inOrder = times.toSorted((a, b) => a - b);
    const right = found.map((_, at) => {
      const [person, time] = [1 + Math.floor(at / times.length), inOrder[at % times.length]];
      return [person, time, MEASURES.bp(person, time), MEASURES.hr(person, time)];
    });
    expect(found, `step ${step}`).toEqual(right);
  }

  await open("A");
  await settle(page);
  await walk(page, 40, act, inspect);
  expect(stacked.size).toBe(4);
  expect(renamings).toBeGreaterThan(3);
});
