// The npm scripts. Each first installs whatever it needs, so this file imports only Node itself.
import { execFile, spawn, spawnSync } from "node:child_process";
import { once as ended } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const WINDOWS = process.platform === "win32";
const PYTHON = join(ROOT, ".venv", WINDOWS ? "Scripts/python.exe" : "bin/python");
const PLAYWRIGHT = join(ROOT, "node_modules/@playwright/test/cli.js");

/** Runs a program to its end, and exits if it fails. @param {string} program @param {string[]} args */
function run(program, ...args) {
  const shell = WINDOWS && ["npm", "npx"].includes(program);
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit", shell });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/**
 * Installs unless the stamp shows that these very pins were installed.
 * @param {string} stamp @param {string[]} pinFiles @param {() => void} install
 */
function once(stamp, pinFiles, install) {
  const path = join(ROOT, stamp);
  const pins = pinFiles.map((file) => readFileSync(join(ROOT, file), "utf8")).join("");
  if (existsSync(path) && readFileSync(path, "utf8") === pins) return;
  install();
  writeFileSync(path, pins);
}

function createVenv() {
  const isRecent = "import sys; sys.exit(sys.version_info < (3, 11))";
  const python = ["python3", "python", "py"].find(
    (name) => spawnSync(name, ["-c", isRecent]).status === 0,
  );
  if (!python) {
    console.error("Python 3.11 or later is needed, and none was found on the PATH.");
    process.exit(1);
  }
  run(python, "-m", "venv", ".venv");
}

/** @param {"build" | "test"} purpose */
function setUp(purpose) {
  const pins = `requirements/${purpose}.txt`;
  if (!existsSync(PYTHON)) createVenv();
  once(`.venv/${purpose}.stamp`, ["requirements/build.txt", pins], () => {
    console.error(`Installing ${pins} into .venv`);
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", pins);
    run(PYTHON, "-c", LINK_SOURCES, join(ROOT, "py"));
  });
  once("node_modules/.stamp", ["package-lock.json"], () => run("npm", "ci", "--loglevel=error"));
}

const LINK_SOURCES = `import pathlib, sys, sysconfig
pathlib.Path(sysconfig.get_path("purelib"), "dev.pth").write_text(sys.argv[1], encoding="utf-8")`;

/** @type {Record<string, (args: string[]) => void>} */
const COMMANDS = {
  setup: () => setUp("test"),
  build(args) {
    setUp("build");
    run(PYTHON, "build.py", ...args);
  },
  start(args) {
    COMMANDS.build([]);
    run(process.execPath, "tools/serve.js", "dist", ...args);
  },
  async test(args) {
    setUp("test");
    run(process.execPath, "tools/chromium.js");
    run(PYTHON, "build.py");
    // The suites run side by side, and BLAS's own threads would only spin. Python reports last.
    process.env.OPENBLAS_NUM_THREADS ??= "1";
    const python = new Promise((resolve) =>
      execFile(PYTHON, ["-m", "pytest"], { cwd: ROOT, maxBuffer: Infinity }, (error, ...output) =>
        resolve({ error, output }),
      ),
    );
    const browser = spawn(process.execPath, [PLAYWRIGHT, "test", ...args], {
      cwd: ROOT,
      stdio: "inherit",
    });
    const [[status], { error, output }] = await Promise.all([ended(browser, "exit"), python]);
    console.log(output.join(""));
    if (status !== 0 || error) process.exitCode = 1;
  },
  types() {
    setUp("test");
    run(PYTHON, "-m", "tools.boundary");
  },
  lint() {
    setUp("test");
    run(PYTHON, "-m", "ruff", "check");
    run(PYTHON, "-m", "ruff", "format", "--check");
    run(PYTHON, "-m", "mypy");
    run(join(dirname(PYTHON), "lint-imports"), "--no-cache", "--no-logo");
    run("npx", "prettier", "--check", "--log-level=warn", ".");
    run("npx", "eslint");
    run("npx", "tsc");
  },
};

COMMANDS[process.argv[2]](process.argv.slice(3));
