// Bundles the hosted site and the single offline file. Reads its job from tools/assemble.py.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { ROOT, bundle, bundleSplit, plugins } from "./bundle.js";
import { hostedManual, wholeManual } from "./manual/layout.js";
import { publish } from "./publish.js";

/** @typedef {{name: string, source: string, content: Buffer}} Asset */

const job =
  /** @type {{out: string, maxFileBytes: number, studies: object, options: object, recipes: object, encodings: object, licences: string, wheel: string, assets: Record<string, string>, copies: Record<string, string>}} */ (
    await json(process.stdin)
  );
const read = (/** @type {string} */ path) => readFileSync(join(ROOT, path), "utf8");
const sha256 = (/** @type {string | Uint8Array} */ content) => createHash("sha256").update(content);
const isGzipped = (/** @type {Asset} */ asset) => asset.name.endsWith(".pack");

/** @param {string} name @param {string | Uint8Array} content */
function hashedName(name, content) {
  const suffix = extname(name);
  return `${basename(name, suffix)}-${sha256(content).digest("hex").slice(0, 10)}${suffix}`;
}

/** Workers are assets too: the engine fetches their text, so that they can come from any origin. */
async function gatherAssets() {
  const assets = Object.entries(job.assets).map(([name, path]) => ({
    name,
    source: basename(path),
    content: readFileSync(path),
  }));
  for (const name of ["python-worker.js", "forest-worker.js", "opinion-worker.js"]) {
    const script = await bundle(`js/engine/${name}`, { external: ["node:*", "ws"] });
    assets.push({ name, source: name, content: Buffer.from(script) });
  }
  return assets;
}

/** @param {Asset[]} assets @param {(asset: Asset) => string} urlCode @param {boolean} singleFile */
function manifest(assets, urlCode, singleFile) {
  const entries = assets.map((asset) => {
    const facts = { source: asset.source, bytes: asset.content.length };
    const gzipped = singleFile || isGzipped(asset);
    const rest = JSON.stringify({ ...facts, gzipped }).slice(1);
    return `${JSON.stringify(asset.name)}: { url: () => ${urlCode(asset)}, ${rest}`;
  });
  return `export const ASSETS = { ${entries.join(",")} };
    export const STUDIES = ${JSON.stringify(job.studies)};
    export const OPTIONS = ${JSON.stringify(job.options)};
    export const RESIDUAL_RECIPES = ${JSON.stringify(job.recipes)};
    export const ENCODINGS = ${JSON.stringify(job.encodings)};
    export const MAX_FILE_BYTES = ${job.maxFileBytes};
    export const OWN_PYODIDE = ${!singleFile && "pyodide/pyodide.mjs" in job.copies};
    export const SINGLE_FILE = ${singleFile};`;
}

/** Fills the template's two marks. @param {string} template @param {string} head @param {string} [tail] */
const fill = (template, head, tail = "") =>
  read(template)
    .replace("<!-- build: head -->", () => head)
    .replace("<!-- build: tail -->", () => tail);

/** @param {Asset[]} assets @param {string} style */
async function hostedFiles(assets, style) {
  // Written as literal URLs, the assets are also found by the bundlers of outside projects.
  const urlCode = (/** @type {Asset} */ { name, content }) =>
    `new URL("./${hashedName(name, content)}", import.meta.url)`;
  const entries = { page: "js/page.jsx", frame: "js/frame.js", library: "js/rfspeccheck.js" };
  const scripts = await bundleSplit(entries, manifest(assets, urlCode, false));
  const entry = (/** @type {string} */ name) =>
    `assets/${[...scripts.keys()].find((file) => file.startsWith(`${name}-`))}`;
  const script = (/** @type {string} */ name) =>
    `<script type="module" src="${entry(name)}"></script>`;
  const sheet = `assets/${hashedName("page.css", style)}`;

  /** @type {Map<string, string | Uint8Array>} */
  const files = new Map([[sheet, style]]);
  for (const { name, content } of assets) files.set(`assets/${hashedName(name, content)}`, content);
  for (const [name, content] of scripts) files.set(`assets/${name}`, content);
  const manual = hostedManual(sheet, (name, content) => {
    const path = `assets/${hashedName(name, content)}`;
    files.set(path, content);
    return path;
  });
  const kept = [...files].map(([url, content]) => ({
    url,
    integrity: `sha256-${sha256(content).digest("base64")}`,
  }));
  const page = fill("index.html", `<link rel="stylesheet" href="${sheet}" />${script("page")}`);
  const others = new Map([
    ...manual,
    ["licences.txt", `\uFEFF${job.licences}`], // The mark says UTF-8 where the host does not.
    ["embed.html", fill("js/frame.html", script("frame"))],
  ]);
  const pages = { ...Object.fromEntries(others), "": page };
  const id = sha256(JSON.stringify(pages)).digest("hex");
  const define = { BUILD: JSON.stringify({ id, assets: kept, pages }) };

  return new Map([...files, ...others])
    .set("rfspeccheck.js", `export * from "./${entry("library")}";\n`)
    .set("rfspeccheck.d.ts", read("js/rfspeccheck.d.ts"))
    .set("python.d.ts", read("js/python.d.ts"))
    .set("source.d.ts", read("js/source.d.ts"))
    .set(basename(job.wheel), readFileSync(job.wheel))
    .set("index.html", page)
    .set("service-worker.js", await bundle("js/service-worker.js", { define }));
}

/** @param {Asset[]} assets @param {string} style */
async function singleFile(assets, style) {
  const packed = assets.map((asset) => ({
    ...asset,
    content: isGzipped(asset) ? asset.content : gzipSync(asset.content),
  }));
  const urlCode = (/** @type {Asset} */ { name }) =>
    `document.getElementById("asset:${name}").textContent`;
  const script = await bundle("js/page.jsx", { plugins: plugins(manifest(packed, urlCode, true)) });
  const blocks = packed.map(
    ({ name, content }) =>
      `<script type="text/plain" id="asset:${name}">data:;base64,${content.toString("base64")}</script>`,
  );
  // esbuild escapes "</script", but "<!--" would also change where the element ends.
  const inline = `<script type="module">${script.replaceAll("<!--", "\\x3C!--")}</script>`;
  const licences = `<script type="text/plain" id="licences">${job.licences}</script>`;
  const manual = `<script type="application/json" id="manual">${JSON.stringify(wholeManual(style)).replaceAll("<", "\\u003c")}</script>
    <script type="module">${await bundle("tools/manual/single-file.js")}</script>`;
  const tail = [licences, manual, ...blocks, inline].join("\n");
  return fill("index.html", `<style>${style}</style>`, tail);
}

try {
  const [assets, style] = await Promise.all([gatherAssets(), bundle("js/ui/styles/page.css")]);
  const files = await hostedFiles(assets, style);
  for (const [name, path] of Object.entries(job.copies)) files.set(name, readFileSync(path));
  publish(job.out, files.set("rfspeccheck-offline.html", await singleFile(assets, style)));
} catch (error) {
  console.error(String(error));
  process.exit(1);
}
