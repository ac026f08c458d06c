// What the workbench's tests and its benchmark do again and again, as a user would do it.
import { readFile } from "node:fs/promises";

export const formula = (page) => page.getByLabel("Formula", { exact: true });
export const picker = (page, label) => page.getByLabel(label, { exact: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const headline = (page) => page.locator(".outcome .headline[data-status]");
export const chip = (page, group, name) =>
  page.getByRole("group", { name: group, exact: true }).getByLabel(name, { exact: true });

export const textFile = (name, text) => ({ name, mimeType: "", buffer: Buffer.from(text) });

export async function openFile(page, file) {
  if (!page.url().includes("#data")) await page.goto("#data");
  await page.getByLabel("Choose a file").setInputFiles(file);
}

export async function enter(page, label, text) {
  await picker(page, label).fill(String(text));
  await picker(page, label).press("Tab");
}

/** Few forests, for tests that are not about the verdict. */
export async function makeQuick(page, { B = 40, trees = 20, screen = true } = {}) {
  await page.getByText("More options").click();
  await enter(page, "Permutations", B);
  await enter(page, "Trees", trees);
  if (!screen) await page.getByLabel("Also run the screen").uncheck();
}

export async function check(page) {
  await page.getByRole("button", { name: /^Check the/ }).click();
  await page.locator(".outcome > .run[data-state=done]").waitFor();
}

export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return {
    name: file.suggestedFilename(),
    mimeType: "",
    buffer: await readFile(await file.path()),
  };
}

export async function resultsJson(page) {
  const takeaways = page.locator(".takeaways details");
  if ((await takeaways.getAttribute("open")) === null) await takeaways.locator("summary").click();
  return JSON.parse((await download(page, "Results as JSON")).buffer);
}
