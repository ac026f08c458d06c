// Keeps the hosted site working offline.
//
// Every file that the page needs is named by its content, so builds cannot mix: a page only ever
// asks for its own files. A new build's worker waits until the old pages are closed, and only then
// removes their files. Nothing here reloads a page.

/** @type {{id: string, pages: Record<string, string>, assets: {url: string, integrity: string}[]}} */
// @ts-expect-error The build defines it.
const { id, pages, assets } = BUILD;
/** @type {any} */
const worker = self;
const SCOPE = worker.registration.scope;
const PREFIX = `rfspeccheck ${SCOPE} `;
const PATIENCE_MS = 4000;

/** A folder's address and that of its index.html are one page. @param {string} url */
const pageUrl = (url) => url.replace(/\/index\.html$/, "/");
const PAGES = new Map(Object.entries(pages).map(([path, text]) => [pageUrl(SCOPE + path), text]));

const ownCaches = async () => (await caches.keys()).filter((name) => name.startsWith(PREFIX));

/** Looks in the newest build first. @param {string} url */
async function kept(url) {
  for (const cacheName of (await ownCaches()).reverse()) {
    const response = await caches.match(url, { cacheName, ignoreVary: true });
    if (response) return response;
  }
}

/** @param {{url: string, integrity: string}} asset */
async function verified({ url, integrity }) {
  const response = await fetch(url, { integrity }).catch(() =>
    fetch(url, { integrity, cache: "reload" }),
  );
  if (!response.ok) throw new Error(`${url} is missing`);
  return response;
}

async function install() {
  const cache = await caches.open(PREFIX + id);
  await Promise.all(
    assets.map(async (a) => cache.put(a.url, (await kept(a.url)) ?? (await verified(a)))),
  );
  // Last, so that a cache with a page in it is complete.
  for (const [url, text] of PAGES) {
    const type = `text/${url.endsWith(".txt") ? "plain" : "html"}; charset=utf-8`;
    await cache.put(url, new Response(text, { headers: { "content-type": type } }));
  }
}

async function activate() {
  const names = await ownCaches();
  const { installing, waiting } = worker.registration;
  const stale = installing || waiting ? [] : names.filter((name) => name !== PREFIX + id);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** The server's page if it comes promptly, else the kept one. @param {Request} request @param {string} url */
async function freshPage(request, url) {
  const fetching = fetch(request.url, { cache: "no-cache", redirect: "manual" });
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetching.catch(() => undefined), late]);
  return response && response.status < 500 ? response : ((await kept(url)) ?? fetching);
}

worker.oninstall = (/** @type {any} */ event) => event.waitUntil(install());
worker.onactivate = (/** @type {any} */ event) => event.waitUntil(activate());
worker.onfetch = (/** @type {any} */ event) => {
  const { request } = event;
  const [url] = request.url.split(/[?#]/);
  if (request.mode === "navigate" && PAGES.has(pageUrl(url))) {
    event.respondWith(freshPage(request, pageUrl(url)));
  } else if (request.method === "GET" && url.startsWith(`${SCOPE}assets/`)) {
    event.respondWith(kept(url).then((response) => response ?? fetch(request)));
  }
};
