// Puts a build into its folder without ever removing a file that a build did not write.
import * as fs from "node:fs";
import { dirname, join } from "node:path";

const RECORD = "build.json";

/** @param {string} out @param {Map<string, string | Uint8Array>} files in the order to write them */
export function publish(out, files) {
  const record = join(out, RECORD);
  /** @type {string[]} */
  const earlier = fs.existsSync(record) ? JSON.parse(fs.readFileSync(record, "utf8")).files : [];
  const foreign = [...files.keys()].find(
    (name) => !earlier.includes(name) && fs.existsSync(join(out, name)),
  );
  if (foreign) {
    throw new Error(`${join(out, foreign)} is not from an earlier build. Choose another folder.`);
  }
  const note = (/** @type {string[]} */ names) =>
    replace(record, JSON.stringify({ version: 1, files: names }, null, 1));

  note([...earlier, ...files.keys()]); // An interrupted build still owns what it wrote.
  for (const [name, content] of files) replace(join(out, name), content);
  for (const name of earlier) if (!files.has(name)) fs.rmSync(join(out, name), { force: true });
  note([...files.keys()]);
}

/** A server never sees half a file. @param {string} path @param {string | Uint8Array} content */
function replace(path, content) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(`${path}.part`, content);
  fs.renameSync(`${path}.part`, path);
}
