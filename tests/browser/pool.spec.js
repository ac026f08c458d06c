// The pool's scheduling, with workers that answer only when told to. It needs no browser.
import { expect, test } from "@playwright/test";
import { createPool } from "../../js/engine/pool.js";

class HeldWorker extends EventTarget {
  tasks = [];
  problems = [];
  ended = false;

  postMessage({ task, problem }) {
    if (problem) this.problems.push(problem[0]);
    if (task) this.tasks.push(Uint8Array.of(this.problems.at(-1), task[0]));
  }
  answer() {
    this.dispatchEvent(new MessageEvent("message", { data: this.tasks.shift() }));
  }
  terminate() {
    this.ended = true;
    this.tasks = [];
  }
}

function setUp(size) {
  const workers = [];
  const spawn = () => (workers[workers.length] = new HeldWorker());
  const pool = createPool({ size, spawn, kernel: new ArrayBuffer(0) });
  /** Each answer is the problem that its worker held, then the task's index. */
  const start = (problem, length, signal) => {
    const answers = [];
    const tasks = Array.from({ length }, (_, index) => Uint8Array.of(index));
    const onAnswers = (next) => answers.push(...next.map(String));
    const done = pool.run({ problem: Uint8Array.of(problem), tasks }, { onAnswers, signal });
    return { answers, done, expected: tasks.map((task) => `${problem},${task}`) };
  };
  const drain = () => {
    for (let busy; (busy = workers.findLast(({ tasks }) => tasks.length));) busy.answer();
  };
  return { pool, workers, start, drain };
}

test("answers come in task order, and few pile up behind a stalled worker", async () => {
  const { workers, start, drain } = setUp(2);
  const run = start(7, 200);
  let ahead = 0;
  for (; workers[1].tasks.length; ahead++) workers[1].answer();
  expect(run.answers).toEqual([]);
  expect(ahead).toBeLessThan(40);
  drain();
  await run.done;
  expect(run.answers).toEqual(run.expected);
  expect(workers.map(({ problems }) => problems)).toEqual([[7], [7]]);
});

test("a short run does not wait for a long one", async () => {
  const { workers, start, drain } = setUp(1);
  const [long, short] = [start(1, 200), start(2, 5)];
  for (let step = 0; step < 14; step++) workers[0].answer();
  expect(short.answers).toEqual(short.expected);
  drain();
  expect(long.answers).toEqual(long.expected);
});

test("an aborted run rejects at once, and hears nothing more", async () => {
  const { start, drain } = setUp(2);
  const cancelling = new AbortController();
  const [cancelled, other] = [start(1, 50, cancelling.signal), start(2, 50)];
  cancelling.abort(new Error("enough"));
  await expect(cancelled.done).rejects.toThrow("enough");
  await expect(start(3, 1, cancelling.signal).done).rejects.toThrow("enough");
  drain();
  expect([cancelled.answers, other.answers]).toEqual([[], other.expected]);
});

test("a dead worker rejects its run, and the next run replaces it", async () => {
  const { pool, workers, start, drain } = setUp(2);
  const lost = start(1, 50);
  workers[0].dispatchEvent(Object.assign(new Event("error"), { message: "out of memory" }));
  await expect(lost.done).rejects.toThrow("out of memory");
  const next = start(2, 50);
  drain();
  expect(next.answers).toEqual(next.expected);
  expect(workers.map(({ ended }) => ended)).toEqual([true, false, false]);

  const last = start(3, 50);
  pool.dispose();
  await expect(last.done).rejects.toThrow("shut down");
});
