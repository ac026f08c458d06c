// The module worker that runs Pyodide. It answers the requests of protocol.js.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { messageOf } from "./errors.js";
import { readstatModule } from "./python-readstat.js";
import { unpack } from "./unpack.js";

/** @import { Reply, Request } from "./protocol.js" */

const EMPTY_ZIP = Uint8Array.of(0x50, 0x4b, 5, 6, ...new Uint8Array(18));

/** @type {import("pyodide").PyodideAPI} */
let pyodide;
/** The Python end, a `Session`. @type {any} */
let session;

/** @param {Extract<Request, {type: "boot"}>} request */
async function boot({ wasm, packs }) {
  // Pyodide fetches two files. The standard library is in the packs, so its archive is empty.
  self.fetch = async (url) => new Response(String(url).endsWith(".zip") ? EMPTY_ZIP : null);
  // Left to itself, Pyodide only logs a module that fails to instantiate, and waits for ever.
  const failure = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (_response, imports) =>
      new Promise((resolve) => WebAssembly.instantiate(wasm, imports).then(resolve, reject));
  });
  const loading = loadPyodide({
    indexURL: "file:///",
    createPyodideModule,
    lockFileContents: JSON.stringify({ info, packages: {} }),
    packageBaseUrl: "file:///",
    // As the packs were compiled: at this level of optimisation, numpy expects no docstrings.
    env: { PYTHONPATH: "/stdlib", PYTHONOPTIMIZE: "2" },
    fsInit: async (FS) => packs.forEach((pack) => unpack(FS, pack)),
  });
  pyodide = await Promise.race([loading, failure]);
  session = pyodide.pyimport("rfspeccheck.browser.session").Session();
}

/** @param {Extract<Request, {type: "install"}>} request */
async function install({ parts }) {
  for (const { name, data } of parts) {
    if (name.endsWith(".pack")) {
      unpack(pyodide.FS, data);
      pyodide.pyimport("importlib").invalidate_caches();
    } else if (name.endsWith(".whl")) {
      pyodide.FS.writeFile(`/tmp/${name}`, new Uint8Array(data));
      await pyodide.pyimport("micropip").install.callKwargs(`emfs:/tmp/${name}`, { deps: false });
    } else {
      pyodide.registerJsModule("readstat", await readstatModule(data));
    }
  }
}

/** @param {any} step Python's pair of JSON text and byte strings @returns {Reply} */
function replyFor(step) {
  const [text, [problem, ...tasks]] = step.toJs();
  step.destroy();
  return { ...JSON.parse(text), ...(problem && { problem, tasks }) };
}

/** @param {Request} request @returns {Promise<Reply | void>} */
async function answer(request) {
  switch (request.type) {
    case "boot":
      return boot(request);
    case "install":
      return install(request);
    case "start":
      for (const { id, name, data } of request.files) session.keep(id, name, data);
      return replyFor(session.start(request.call, request.operation, request.args));
    case "resume":
      return replyFor(session.resume(request.call));
    case "absorb":
      return replyFor(session.absorb(request.call, request.answers));
    case "drop":
      return session.drop(request.call);
    case "forget":
      return session.forget(request.file);
  }
}

self.onmessage = async ({ data }) => {
  try {
    postMessage((await answer(data)) ?? { type: "ready" });
  } catch (error) {
    postMessage({ type: "crash", message: messageOf(error) });
  }
};
