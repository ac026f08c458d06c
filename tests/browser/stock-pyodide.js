// Stock Pyodide in a page, with the built wheel installed by micropip, as in JupyterLite.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../tools/bundle.js";
import { listen, staticFiles } from "../../tools/serve.js";

export const REFERENCE = join(ROOT, "../shared/reference");
const WHEELS = join(ROOT, ".cache/site/wheels");

/** Gives `python(code)`, for the value of the code's last line as JSON, and `copy` for files. */
export async function openStockPyodide(page, site) {
  const folders = {
    site,
    wheels: WHEELS,
    pyodide: join(ROOT, "node_modules/pyodide"),
    tests: join(ROOT, "tests/python"),
    answers: join(ROOT, "tests/answers"),
    examples: join(ROOT, "examples"),
    reference: REFERENCE,
  };
  const server = await listen((request, response) => {
    const [, folder, path] = request.url.match(/^\/(\w*)(.*)/);
    if (!folder) return response.writeHead(200, { "content-type": "text/html" }).end();
    if (!(folder in folders)) return response.writeHead(404).end();
    staticFiles(folders[folder])(Object.assign(request, { url: path }), response);
  });
  const named = (folder, pattern) =>
    readdirSync(folders[folder])
      .filter((name) => pattern.test(name))
      .map((name) => `${server.url}${folder}/${name}`);

  await page.goto(server.url);
  await page.evaluate(
    async ([packages, [wheel]]) => {
      const { loadPyodide } = await import("/pyodide/pyodide.mjs");
      window.pyodide = await loadPyodide({ packages });
      const micropip = window.pyodide.pyimport("micropip");
      // A user's micropip would download these. Only frames such as polars', and a bar, import them.
      micropip.add_mock_package("narwhals", "2.0.0");
      micropip.add_mock_package("tqdm", "4.66.0");
      await micropip.install(wheel);
    },
    [named("wheels", /^(numpy|micropip|chardet|python_calamine)-/), named("site", /\.whl$/)],
  );

  return {
    close: server.close,
    python: (code) =>
      page.evaluate((code) => {
        const value = window.pyodide.runPython(code);
        return JSON.parse(window.pyodide.pyimport("json").dumps(value));
      }, code),

    /** Puts files of one of `folders` into Python's working folder. */
    copy: (folder, paths) =>
      page.evaluate(
        async ([folder, paths]) => {
          const { FS } = window.pyodide;
          for (const path of paths) {
            const bytes = await (await fetch(`/${folder}/${path}`)).arrayBuffer();
            FS.mkdirTree(`${FS.cwd()}/${path}`.replace(/\/[^/]*$/, ""));
            FS.writeFile(path, new Uint8Array(bytes));
          }
        },
        [folder, paths],
      ),
  };
}
