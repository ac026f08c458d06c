import { execSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "vite";
import { publish } from "../../tools/publish.js";
import { ROOT, SITE, example, expect, serveSite, test } from "./fixtures.js";

const APP = `
import { createEngine, InputError, type Result } from "rfspeccheck";

document.addEventListener("rf-result", (event) => (document.title = event.detail.headline.status));
async function main() {
  const engine = await createEngine({ workers: 1 });
  const data = ${JSON.stringify(example("sleepstudy.csv"))};
  const formula = "Reaction ~ Days + (1 | Subject)";
  const result: Result = await engine.check({ data, formula, B: 40, trees: 20 });
  // @ts-expect-error B is a number.
  const refused = await engine.check({ data, formula, B: "many" }).catch((e) => e instanceof InputError);
  document.querySelector("output")!.value = [result.fit?.n_obs, refused].join();
}
main();`;

test("the packed module type-checks, bundles and runs in an outside project", async ({ page }) => {
  const folder = mkdtempSync(join(tmpdir(), "rfspeccheck-"));
  const [source, project] = [join(folder, "source"), join(folder, "project")];
  const run = (command, cwd = project) => execSync(command, { cwd, encoding: "utf8" }).trim();
  cpSync(SITE, join(source, "dist"), { recursive: true });
  cpSync(join(ROOT, "package.json"), join(source, "package.json"));
  const tarball = join(source, run("npm pack --ignore-scripts --silent", source));

  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  writeFileSync(join(project, "app.ts"), APP);
  writeFileSync(
    join(project, "index.html"),
    '<script type="module" src="./app.ts"></script><output></output><rf-spec-check b="40"></rf-spec-check>',
  );
  run(`npm install --offline --silent "${tarball}"`);
  const licences = readFileSync(
    join(project, "node_modules/rfspeccheck/dist/licences.txt"),
    "utf8",
  );
  expect(licences).toMatch(/Salamanders\.csv[^]+Price et al[^]+GNU AFFERO GENERAL PUBLIC LICENSE/);
  run(`"${join(ROOT, "node_modules/.bin/tsc")}" --strict --noEmit --module nodenext app.ts`);
  // A server-side renderer imports it where there is no document.
  expect(
    run(`node -e "import('rfspeccheck').then((m) => console.log(typeof m.createEngine))"`),
  ).toBe("function");
  await build({ root: project, base: "./", logLevel: "error" });

  const site = await serveSite(join(project, "dist"));
  await page.goto(site.url);
  await expect(page.locator("body > output")).toHaveText("180,true");
  await expect(page).toHaveTitle("flag");
  site.close();
  rmSync(folder, { recursive: true });
});

test("a build replaces an earlier build's files, and nobody else's", () => {
  const out = test.info().outputPath();
  publish(out, new Map([["assets/old.js", "old"]]));
  writeFileSync(join(out, "assets/own.png"), "mine");
  publish(out, new Map([["assets/new.js", "new"]]));
  expect(readdirSync(join(out, "assets"))).toEqual(["new.js", "own.png"]);
  expect(() => publish(out, new Map([["assets/own.png", "theirs"]]))).toThrow("earlier build");
  expect(readFileSync(join(out, "assets/own.png"), "utf8")).toBe("mine");
});
