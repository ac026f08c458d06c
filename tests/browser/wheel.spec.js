// The wheel for other Pyodide hosts, and through it the fitter and the kernel under WebAssembly.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, SITE, example, expect, openEngine, test } from "./fixtures.js";
import { REFERENCE, openStockPyodide } from "./stock-pyodide.js";

const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
let stock;

test.beforeAll(async ({ browser }) => {
  stock = await openStockPyodide(await browser.newPage(), SITE);
  await stock.copy("tests", ["reference.py", "forest_cases.py"]);
});
test.afterAll(() => stock.close());

test("micropip's wheel gives the page's answer", async ({ page, site }) => {
  const data = example("sleepstudy.csv");
  const formula = "Reaction ~ Days + (1 | Subject)";
  await openEngine(page, site);
  const { observed, importance, flagged, ...rest } = await page.evaluate(
    (request) => window.engine.check(request),
    { data, formula, B: 40, screen: false },
  );
  const answer = await stock.python(`
import rfspeccheck as rf
data = rf.read_table(${JSON.stringify(data)}.encode())
rf.spec_check(rf.fit_lmm("${formula}", data), data, B=40).to_dict()`);
  expect(answer).toMatchObject({ observed, importance, flagged, null: rest.null });
});

test("the kernel in WebAssembly gives the native kernel's stored answers", async () => {
  expect(await stock.python("import forest_cases; forest_cases.fingerprint()")).toEqual(
    readJson(ROOT, "tests/fixtures/forest_answers.json"),
  );
});

test("all 36 reference fits agree under Pyodide", async () => {
  test.skip(!existsSync(REFERENCE), "the reference folder ../shared is absent");
  const files = readJson(REFERENCE, "fits.json").flatMap((fit) => [fit.data, fit.residuals]);
  await stock.copy("reference", ["fits.json", ...new Set(files)]);
  const fitted = await stock.python(`
from reference import check_case, load_cases
assert __debug__
len([check_case(".", case) for case in load_cases(".")])`);
  expect(fitted).toBe(36);
});

/** Fits each case of these files and checks its tests. Gives how many of each file there were. */
async function checkInference(folder, path, dataFolder, names) {
  const counts = [];
  for (const name of names) {
    const cases = readJson(path, `${name}.json`);
    await stock.copy(folder, [`${name}.json`]);
    await stock.copy(dataFolder, [...new Set(cases.map(({ data }) => data))]);
    counts.push(
      await stock.python(`
from reference import check_inference, load_cases
assert __debug__
len([str(check_inference(".", case)) for case in load_cases(".", "${name}")])`),
    );
  }
  return counts;
}

test("every kind of model, with its tests, agrees with R's answers under Pyodide", async () => {
  const answers = join(ROOT, "tests/answers");
  const counts = await checkInference("answers", answers, "examples", ["mixed", "repeated"]);
  expect(Math.min(...counts)).toBeGreaterThan(10);
});

test("the reference cases of lmerTest and mmrm agree under Pyodide", async () => {
  test.skip(!existsSync(REFERENCE), "the reference folder ../shared is absent");
  const names = ["inference", "repeated"];
  expect(await checkInference("reference", REFERENCE, "reference", names)).toEqual([10, 7]);
});

for (const [name, folder, path, dataFolder, count] of [
  ["generalised", "answers", join(ROOT, "tests/answers"), "examples", 14],
  ["families", "answers", join(ROOT, "tests/answers"), "examples", 26],
  ["glmm", "reference", REFERENCE, "reference", 8],
]) {
  test(`R's fits in ${name}.json agree under Pyodide`, async () => {
    test.skip(!existsSync(path), "the reference folder ../shared is absent");
    await stock.copy(folder, [`${name}.json`]);
    await stock.copy(dataFolder, [...new Set(readJson(path, `${name}.json`).map((c) => c.data))]);
    const fitted = await stock.python(`
from reference import check_generalised, load_cases
assert __debug__
len([check_generalised(".", case) for case in load_cases(".", "${name}")])`);
    expect(fitted).toBe(count);
  });
}
