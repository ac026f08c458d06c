// esbuild, set up for this project's three kinds of import: scripts, styles as text, and "#manifest".
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** @satisfies {import("esbuild").BuildOptions} */
const COMMON = {
  absWorkingDir: ROOT,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox128", "safari17.5"],
  loader: { ".woff2": "dataurl" },
  write: false,
  logLevel: "warning",
};

/** One entry with all that it imports. @param {string} entry @param {import("esbuild").BuildOptions} [options] */
export async function bundle(entry, options) {
  const { outputFiles } = await build({ ...options, ...COMMON, entryPoints: [entry] });
  return outputFiles[0].text;
}

/** @param {string} manifest the source of the module "#manifest" @returns {import("esbuild").Plugin[]} */
export const plugins = (manifest) => [
  {
    name: "rfspeccheck",
    setup(builder) {
      builder.onResolve({ filter: /^#manifest$/ }, ({ path }) => ({ path, namespace: "made" }));
      builder.onLoad({ filter: /^#manifest$/, namespace: "made" }, () => ({ contents: manifest }));
      builder.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
        contents: await bundle(path),
        loader: "text",
      }));
    },
  },
];

/**
 * Several entries that share chunks, each named by its content.
 * @param {Record<string, string>} entries @param {string} manifest
 */
export async function bundleSplit(entries, manifest) {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: entries,
    plugins: plugins(manifest),
    splitting: true,
    outdir: "assets",
    entryNames: "[name]-[hash]",
    chunkNames: "chunk-[hash]",
  });
  return new Map(outputFiles.map((file) => [basename(file.path), file.contents]));
}
