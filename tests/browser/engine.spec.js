import { execFileSync } from "node:child_process";
import { PYTHON, ROOT, example, expect, openEngine, test } from "./fixtures.js";

const sleep = { data: example("sleepstudy.csv"), formula: "Reaction ~ Days + (Days | Subject)" };
const quick = { ...sleep, B: 40, trees: 50 };

// Starting Python is most of a test's time, so these tests share one engine.
let page;
test.beforeAll(async ({ browser, site }) => {
  page = await browser.newPage();
  await page.addInitScript(() => {
    window.workers = [];
    window.Worker = class extends Worker {
      files = [];
      constructor(url, options) {
        super(url, options);
        window.workers.push(Object.assign(this, { name: options.name }));
      }
      postMessage(message) {
        this.files.push(...(message.files ?? []).map(({ name }) => name));
        super.postMessage(message);
      }
    };
    window.pythons = () => window.workers.filter(({ name }) => name.startsWith("python"));
    window.outcome = (call) =>
      call.catch(({ name, message, details }) => ({ name, message, details }));
  });
  await openEngine(page, site, { workers: 4 });
});
test.afterAll(() => page.close());

const check = (request) => page.evaluate((r) => window.outcome(window.engine.check(r)), request);
const ruleOf = ({ observed, null: draws, importance }) => ({ observed, draws, importance });

/** The native package's answer to a call, in which `data` is sleepstudy. */
function nativeResult(call) {
  const program = `import json, rfspeccheck as rf
data = rf.read_table("examples/sleepstudy.csv")
print(json.dumps(${call}.to_dict()))`;
  return JSON.parse(execFileSync(PYTHON, ["-c", program], { cwd: ROOT }));
}

test("ChickWeight, given as a file, is flagged with R² near 0.46", async () => {
  const result = await page.evaluate(
    (csv) =>
      window.engine.check({
        data: new File([csv], "ChickWeight.csv"),
        formula: "log(weight) ~ Time * factor(Diet) + (Time | Chick)",
        B: 40,
      }),
    example("ChickWeight.csv"),
  );
  expect(result.flagged).toBe(true);
  expect(Math.abs(result.observed - 0.46)).toBeLessThan(0.02);
  expect(result.report).toContain("Result: Model likely misspecified");
});

test("sleepstudy with its random slope is not flagged by the whole procedure", async () => {
  const result = await check(sleep);
  expect(result).toMatchObject({ flagged: false, B: 500, trees: 500, threshold: 0.05 });
  expect(result.null).toHaveLength(500);
  expect(result.screen.checks).toHaveLength(6);
});

test("one seed gives one answer on 1 or 4 workers, natively, and with the rows reversed", async () => {
  const onFour = await check(quick);
  const onOne = await page.evaluate(async (request) => {
    const engine = await window.rf.createEngine({ workers: 1 });
    return engine.check(request).finally(() => engine.dispose());
  }, quick);
  expect(onOne).toEqual(onFour);

  const [header, ...rows] = sleep.data.trim().split("\n");
  const reversed = await check({ ...quick, data: [header, ...rows.reverse()].join("\n") });
  const native = nativeResult(
    `rf.spec_check(rf.fit_lmm("${sleep.formula}", data), data, B=40, trees=50)`,
  );
  // Each host fits for itself, so its residuals differ in their last digits.
  for (const other of [native, reversed]) {
    expect(other.observed).toBeCloseTo(onFour.observed, 9);
    other.null.forEach((draw, index) => expect(draw).toBeCloseTo(onFour.null[index], 9));
  }
  expect((await check({ ...quick, seed: 2 })).observed).not.toBe(onFour.observed);
});

test("given the same residuals, the browser's answer is the native one to the last bit", async () => {
  const settings = { residual: "Reaction", cluster: "Subject", errors: "independent", B: 40 };
  const result = await page.evaluate(
    ([csv, settings]) => {
      const source = { file: new File([csv], "residuals.csv"), options: {}, reshape: null };
      return window.engine.call("analysis.check", { source, settings });
    },
    [sleep.data, { ...settings, formula: "", predictors: "~ Days + Subject" }],
  );
  const native = nativeResult(
    'rf.residual_check(data, "Reaction", "Subject", "~ Days + Subject", errors="independent", B=40)',
  );
  expect(ruleOf(result)).toEqual(ruleOf(native));
});

test("nested and crossed factors and error structures get the native fit and screen", async () => {
  const models = [
    { formula: "Weight ~ ns(Time, 3) + Cu + (Time || Litter/Pig)", variance: "ident(Cu)" },
    { formula: "Weight ~ Time * Evit + (1 | Pig) + (1 | Time)", correlation: "car1(Time)" },
    { formula: "Weight ~ Time + Start + (1 | Pig)", correlation: "ar1(Time)", reml: false },
  ];
  const program = `import json, sys, rfspeccheck as rf
data = rf.read_table("examples/dietox.csv")
fits = [rf.fit_lmm(data=data, **model) for model in json.loads(sys.argv[1])]
print(json.dumps([[fit.loglik, [f.kind for f in rf.screen(fit, data).findings]] for fit in fits]))`;
  const output = execFileSync(PYTHON, ["-c", program, JSON.stringify(models)], { cwd: ROOT });
  for (const [index, [loglik, kinds]] of JSON.parse(output).entries()) {
    const result = await check({ ...quick, data: example("dietox.csv"), ...models[index] });
    expect(result.fit.loglik).toBeCloseTo(loglik, 4);
    expect(result.residual_kind).toBe("normalized");
    expect(result.screen.findings.map(({ kind }) => kind)).toEqual(kinds);
  }
});

test("progress shows each stage, and a null that only grows", async () => {
  const { seen, result } = await page.evaluate(async (request) => {
    const seen = [];
    const result = await window.engine.check(request, { onProgress: (p) => seen.push(p) });
    return { seen, result };
  }, sleep);
  expect([...new Set(seen.map(({ stage }) => stage))]).toEqual([
    "fit",
    "forest",
    "observed",
    "screen",
    "conclude",
    "answer",
    "permute",
  ]);
  expect(seen.find(({ stage }) => stage === "answer").details.headline.title).toBe(
    result.headline.title,
  );
  for (const { done, details } of seen.filter(({ stage }) => stage === "permute")) {
    expect(details.null).toEqual(result.null.slice(0, done));
  }
});

test("bad input is an InputError that names the cause", async () => {
  const rows = Array.from({ length: 24 }, (_, i) => {
    const [group, y] = [Math.floor(i / 4), (i * 7) % 11];
    return [y, i % 4, group, i, 1, 5, group % 2, y > 5 ? "high" : "low"].join();
  });
  const data = ["y,time,id,row,one,five,arm,word", ...rows].join("\n");
  const formula = "y ~ time + (1 | id)";
  const cases = [
    [{ formula: "y ~ tiem + (1 | id)" }, /tiem.*Did you mean 'time'/s],
    [{ formula: "word ~ time + (1 | id)" }, /word.*(text|numeric|number)/s],
    [{ formula: "five ~ time + (1 | id)" }, /five.*(constant|same)/s],
    [{ formula: "y ~ time + (1 | one)" }, /only one cluster: one /],
    [{ formula: "y ~ time + (1 | row)" }, /row.*(one|single) row/s],
    [{ formula, predictors: "~ y + time" }, /response/],
    [{ formula, predictors: ["arm", "id"], screen: false }, /within/],
    [{ formula: "log(y) ~ time + (1 | id)" }, /infinite|finite/],
    [{ formula, engine: "sklearn" }, /only the built-in forest/],
    [{ formula, B: 10 }, /97\.5th percentile/],
    [{ formula, tress: 10 }, /Did you mean 'trees'/],
    [{ formula, threshold: NaN }, /threshold/],
    [{}, /formula/],
    [{ formula, data: "" }, /empty|no /],
    [{ formula, data: 3 }, /data must be/],
  ];
  for (const [request, message] of cases) {
    const outcome = await check({ data, ...request });
    expect.soft(outcome, JSON.stringify(request)).toMatchObject({
      name: "InputError",
      message: expect.stringMatching(message),
    });
  }
  const { details } = await check({ data, formula: "y ~ time + + (1 | id" });
  expect(details.position).toBeGreaterThan(0);
});

test("stopping keeps the draws so far, and equals a run of that length", async () => {
  const stopped = await page.evaluate((request) => {
    const stop = new AbortController();
    const onProgress = ({ stage, done }) => stage === "permute" && done >= 40 && stop.abort();
    return window.engine.check({ ...request, B: 100_000 }, { onProgress, stop: stop.signal });
  }, sleep);
  expect(stopped).toMatchObject({ stopped: true, flagged: false });
  expect(ruleOf(await check({ ...sleep, B: stopped.null.length }))).toEqual(ruleOf(stopped));
});

test("cancelling one run leaves another to finish, and silences the first", async () => {
  const { cancelled, other, late } = await page.evaluate(
    async ([sleep, quick]) => {
      const cancel = new AbortController();
      let late = 0;
      const onProgress = ({ stage, done }) => {
        late += cancel.signal.aborted;
        if (stage === "permute" && done > 0) cancel.abort();
      };
      const [cancelled, other] = await Promise.all([
        window.outcome(
          window.engine.check({ ...sleep, B: 100_000 }, { onProgress, signal: cancel.signal }),
        ),
        window.engine.check({ ...quick, B: 4000 }),
      ]);
      return { cancelled, other, late };
    },
    [sleep, quick],
  );
  expect(cancelled.name).toBe("AbortError");
  expect(late).toBe(0);
  expect(other.null.slice(0, 40)).toEqual((await check(quick)).null);
});

test("a long Python step is cancelled, and a file sent once outlives that worker", async () => {
  const seen = await page.evaluate(async (quick) => {
    const request = { ...quick, data: new File([quick.data], "sleep.csv") };
    const first = await window.engine.check(request);
    const worker = window.pythons().findLast(({ files }) => files.includes("sleep.csv"));
    const workers = window.pythons().length;
    await window.engine.check(request);
    const timesSent = worker.files.filter((name) => name === "sleep.csv").length;

    // Reading and fitting a million rows is one step of many seconds.
    const rows = Array.from(
      { length: 999_999 },
      (_, i) => `${Math.sin(i)},${i % 7},${i >> 3},${i % 101}`,
    );
    const slow = {
      data: `y,t,id,f\n${rows.join("\n")}`,
      formula: "y ~ poly(t, 3) + (t | id) + (1 | f)",
    };
    const cancel = new AbortController();
    const onProgress = () => setTimeout(() => cancel.abort(), 50);
    const { name } = await window.outcome(
      window.engine.check(slow, { onProgress, signal: cancel.signal }),
    );
    const again = await window.engine.check(request);
    return { first, again, name, timesSent, replaced: window.pythons().length - workers };
  }, quick);
  expect(seen).toMatchObject({ name: "AbortError", timesSent: 1, replaced: 1 });
  expect(seen.again).toEqual(seen.first);
});

test("every call settles when Python is killed or the engine is disposed of", async () => {
  const { killed, recovered, disposed } = await page.evaluate(async (quick) => {
    const twoUntil = (end) => {
      const onProgress = ({ stage }) => stage === "permute" && end();
      const long = { ...quick, B: 100_000 };
      return Promise.all(
        [window.engine.check(long, { onProgress }), window.engine.check(long)].map(window.outcome),
      );
    };
    const killed = await twoUntil(() => window.pythons().at(-1).terminate());
    const recovered = await window.engine.check(quick);
    return { killed, recovered, disposed: await twoUntil(() => window.engine.dispose()) };
  }, quick);
  for (const { message } of killed) expect(message).toContain("The Python worker stopped");
  expect(recovered.null).toHaveLength(40);
  for (const { message } of disposed) expect(message).toContain("disposed");
});
