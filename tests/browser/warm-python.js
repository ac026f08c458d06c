// Starting Python is most of a short test's time. So each test gets a new page, and that page
// borrows a Python worker that an earlier one started. One empty page keeps the workers alive.

/** Runs in the keeper. It relays each borrower's messages, and takes the worker back afterwards. */
function lendWorkers() {
  const idle = [];
  new BroadcastChannel("borrow").onmessage = ({ data: { name, url } }) => {
    const started = idle.pop();
    const worker = started ?? new Worker(url, { type: "module", name });
    const line = new BroadcastChannel(name);
    let [busy, sound] = [false, Boolean(started)];
    line.onmessage = ({ data }) => {
      if (data === "terminate") return void ((sound = false), worker.terminate());
      busy = true;
      worker.postMessage(data);
    };
    worker.onmessage = ({ data }) => {
      if (data === "locked") return;
      busy = false;
      sound = data.type !== "crash";
      line.postMessage(data);
    };
    line.postMessage(started ? "started" : "new");
    // The borrower holds this lock for as long as its page lives.
    navigator.locks.request(`borrower ${name}`, async () => {
      line.onmessage = null;
      for (let waits = 0; busy && waits < 100; waits++) await new Promise((r) => setTimeout(r, 20));
      line.close();
      if (sound && !busy) idle.push(worker);
      else worker.terminate();
    });
  };
}

/** Runs in each page of the site, before its own scripts. */
function borrowWorkers(origin) {
  if (location.origin !== origin) return;
  delete Navigator.prototype.serviceWorker; // Its cache would outlive the test.

  class Borrowed extends EventTarget {
    constructor(url, name) {
      super();
      this.line = new BroadcastChannel(name);
      this.lent = new Promise((resolve) => {
        this.line.onmessage = ({ data }) =>
          typeof data === "string" ? resolve(data) : this.onmessage({ data });
      });
      navigator.locks.request(`borrower ${name}`, () => {
        new BroadcastChannel("borrow").postMessage({ name, url });
        return new Promise(() => {});
      });
    }
    async postMessage(request) {
      const isStarted = (await this.lent) === "started";
      if (isStarted && request.type === "boot") this.onmessage({ data: { type: "ready" } });
      else this.line.postMessage(request);
    }
    terminate() {
      this.postMessage("terminate");
    }
  }
  window.Worker = new Proxy(Worker, {
    construct: (Real, [url, options]) =>
      options?.name?.startsWith("python")
        ? new Borrowed(url, options.name)
        : new Real(url, options),
  });
}

/** A browser context whose pages share Python, and the page that must stay open for that. */
export async function warmContext(browser, site, options) {
  const context = await browser.newContext({ ...options, baseURL: site.url });
  const keeper = await context.newPage();
  await keeper.goto(site.blank);
  await keeper.evaluate(lendWorkers);
  await context.addInitScript(borrowWorkers, new URL(site.url).origin);
  return { context, keeper };
}
