// Takes the manual's pictures from the built site.
// Usage, after `npm run setup` and a build: node tools/pictures.js [SITE_FOLDER]
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { ROOT } from "./bundle.js";
import { launchOptions } from "./chromium.js";
import { listen, staticFiles } from "./serve.js";

const FORMULA = "weight ~ Time * factor(Diet) + (1 | Chick)";
const MARGIN = 12;
const PYTHON = join(ROOT, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python");
// The site keeps its pictures for offline use, and a palette makes them a third of the size.
const TO_PALETTE = `import sys; from PIL import Image
Image.open(sys.argv[1]).convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(sys.argv[1], optimize=True)`;

const server = await listen(staticFiles(process.argv[2] ?? join(ROOT, "dist")));
const browser = await chromium.launch({ ...launchOptions(), args: ["--disable-lcd-text"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
page.setDefaultTimeout(300_000);

/** @param {string} file @param {import("@playwright/test").PageScreenshotOptions} [options] */
async function save(file, options) {
  const path = join(ROOT, "docs", file);
  await page.screenshot({ path, ...options });
  execFileSync(PYTHON, ["-c", TO_PALETTE, path]);
}

/** From the top of one part to the foot of another. @param {string} name @param {string} first @param {string} [last] */
async function take(name, first, last = first) {
  await page.evaluate(() => scrollTo(0, 0));
  await page.waitForTimeout(500); // Charts are drawn a frame after their place is known.
  const [top, foot] = await Promise.all(
    [first, last].map((selector) => page.locator(selector).first().boundingBox()),
  );
  if (!top || !foot) throw new Error(`The page has no ${first} or no ${last}.`);
  const clip = {
    x: top.x - MARGIN,
    y: top.y - MARGIN,
    width: top.width + 2 * MARGIN,
    height: foot.y + foot.height - top.y + 2 * MARGIN,
  };
  await save(`pictures/${name}.png`, { clip, fullPage: true });
}

/** @param {string} name */
const press = (name) => page.getByRole("button", { name, exact: true }).click();

try {
  await page.goto(server.url);
  await page.locator(".run[data-state=done]").waitFor();
  await save("screenshot.png");

  await page.getByRole("link", { name: "Your data", exact: true }).click();
  await page.getByLabel("Choose a file").setInputFiles(join(ROOT, "examples/ChickWeight.csv"));
  await page.getByLabel("Formula", { exact: true }).fill(FORMULA);
  await press("Check the model");
  await page.locator(".outcome > .run[data-state=done]").waitFor();
  await take("data-and-model", ".setup");
  await page.locator(".answer figure").waitFor();
  await take("answer", ".outcome .answer");
  await take("sensitivity", ".outcome .sensitivity");
  await page.getByText("Faults and repairs").click();
  await take("finding", ".outcome .finding");
  await press("Find the best repairs");
  await page.locator(".outcome .repair").waitFor();
  await take("repair-path", ".outcome .repair");
} finally {
  await browser.close();
  server.close();
}
