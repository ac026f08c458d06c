// Runs one function of pack_inside.py in Pyodide, whose bytecode no other Python can write.
// Usage: node tools/pack.js FUNCTION SOURCE_FOLDER OUT_FOLDER < names.json
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { loadPyodide } from "pyodide";

const [name, source, out] = process.argv.slice(2);
const names = await json(process.stdin);
const pyodide = await loadPyodide({ env: { PYTHONDONTWRITEBYTECODE: "1" } });
pyodide.mountNodeFS("/source", source);
pyodide.mountNodeFS("/out", out);
try {
  pyodide.runPython(readFileSync(new URL("pack_inside.py", import.meta.url), "utf8"));
  await pyodide.globals.get(name)(pyodide.toPy(names));
} catch (error) {
  console.error(String(error));
  process.exit(1);
}
