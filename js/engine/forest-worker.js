// A light worker that holds only the forest kernel. It takes the messages of `ToWorker` in
// pool.js and answers each task, in order. Any failure is thrown, so the pool sees an `error`.

/**
 * @typedef {object} Kernel
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Global} __heap_base
 * @property {(problem: number) => number} rf_workspace_size
 * @property {(problem: number, workspace: number) => void} rf_prepare
 * @property {(workspace: number, task: number) => number} rf_answer_size
 * @property {(workspace: number, task: number, answer: number) => void} rf_run
 */

const PAGE_BYTES = 65536;
const ALIGNMENT = 64;

/** @type {Kernel} */
let kernel;
// Memory holds the problem, the workspace, then one task and its answer.
let workspace = 0;
let workspaceEnd = 0;

/** Grows memory to hold `size` bytes at `start`, and gives the next free address.
 * @param {number} start
 * @param {number} size */
function reserve(start, size) {
  const end = Math.ceil((start + size) / ALIGNMENT) * ALIGNMENT;
  const missing = end - kernel.memory.buffer.byteLength;
  if (missing > 0) kernel.memory.grow(Math.ceil(missing / PAGE_BYTES));
  return end;
}

/** @param {number} start
 * @param {Uint8Array} bytes */
function write(start, bytes) {
  const end = reserve(start, bytes.length);
  new Uint8Array(kernel.memory.buffer).set(bytes, start);
  return end;
}

/** @param {Uint8Array} problem */
function prepare(problem) {
  const start = reserve(kernel.__heap_base.value, 0);
  workspace = write(start, problem);
  // WebAssembly hands back a size as a signed integer.
  workspaceEnd = reserve(workspace, kernel.rf_workspace_size(start) >>> 0);
  kernel.rf_prepare(start, workspace);
}

/** @param {Uint8Array} task */
function answer(task) {
  const start = write(workspaceEnd, task);
  const size = kernel.rf_answer_size(workspace, workspaceEnd);
  reserve(start, size);
  kernel.rf_run(workspace, workspaceEnd, start);
  return new Uint8Array(kernel.memory.buffer, start, size).slice();
}

self.onmessage = (/** @type {MessageEvent<import("./pool.js").ToWorker>} */ { data }) => {
  if ("kernel" in data) {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(data.kernel));
    kernel = /** @type {Kernel} */ (/** @type {unknown} */ (exports));
    return;
  }
  if (data.problem) prepare(data.problem);
  const bytes = answer(data.task);
  self.postMessage(bytes, { transfer: [bytes.buffer] });
};
