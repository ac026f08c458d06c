// Runs in the single offline file, which has no manual/ folder and no licences.txt beside it.
// Links to those open its own copies.

/** @type {string | undefined} */
let copy;

/** Rewrites a link just before it is followed, by whichever button or key. @param {Event} event */
function redirect(event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  if (link?.getAttribute("href") === "licences.txt") {
    const text = String(document.getElementById("licences")?.textContent);
    link.href = URL.createObjectURL(new Blob([text], { type: "text/plain; charset=utf-8" }));
  }
  const found = link?.getAttribute("href")?.match(/^manual\/(?:([\w-]+)\.html)?(?:#(.+))?$/);
  if (!link || !found) return;
  const [, page = "index", anchor] = found;
  const html = JSON.parse(String(document.getElementById("manual")?.textContent));
  copy ??= URL.createObjectURL(new Blob([html], { type: "text/html" }));
  link.href = `${copy}#${anchor ? `${page}.${anchor}` : `page-${page}`}`;
  link.target = "_blank"; // The copy lives only as long as this page.
}

for (const type of ["click", "auxclick", "contextmenu"]) addEventListener(type, redirect, true);
