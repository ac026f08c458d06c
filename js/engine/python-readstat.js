// ReadStat for table/readstat.py. Each file gets an instance of its own, so a damaged one harms nothing.

const LISTS = 5;
const NOT_SUPPORTED = 52; // WASI's answer to a system call. Reading needs none.

/** The Python module `readstat`. @param {ArrayBuffer} wasm */
export async function readstatModule(wasm) {
  const module = await WebAssembly.compile(wasm);
  const calls = WebAssembly.Module.imports(module).map(({ name }) => [name, () => NOT_SUPPORTED]);

  /**
   * @param {any} file Python's bytes @param {string} kind @param {string} encoding
   * @param {(block: Uint8Array, size: number) => any} inflate @param {number[]} limits
   */
  function read(file, kind, encoding, inflate, ...limits) {
    /** @type {(out: number, outSize: number, block: number, size: number) => number} */
    const uncompress = (out, outSize, block, size) => {
      const inflated = inflate(bytes().subarray(block, block + size), words()[outSize / 4]);
      bytes().set(inflated.toJs(), out);
      words()[outSize / 4] = inflated.length;
      inflated.destroy();
      return 0;
    };
    const imports = { wasi_snapshot_preview1: Object.fromEntries(calls), host: { uncompress } };
    const library = /** @type {any} */ (new WebAssembly.Instance(module, imports).exports);
    const bytes = () => new Uint8Array(library.memory.buffer);
    const words = () => new Uint32Array(library.memory.buffer);
    const put = (/** @type {Uint8Array} */ content) => {
      const at = library.allocate(content.length + 1);
      bytes().set(content, at);
      return at;
    };
    try {
      library._initialize();
      const names = [kind, encoding].map((name) => put(new TextEncoder().encode(name)));
      const at = library.read(put(file.toJs()), file.length, ...names, ...limits);
      const answer = words().subarray(at / 4);
      const [rows, columns, failure] = answer.subarray(3 * LISTS);
      const lists = Array.from({ length: LISTS }, (_, list) =>
        bytes().subarray(answer[3 * list], answer[3 * list] + answer[3 * list + 1]),
      );
      const message = bytes().subarray(failure, bytes().indexOf(0, failure));
      return { rows, columns, lists, failure: failure ? new TextDecoder().decode(message) : "" };
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      return { rows: 0, columns: 0, failure: "its contents contradict each other" };
    }
  }
  return { read };
}
