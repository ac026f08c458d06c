// The workbench's state. Views call its methods, and redraw on its events.
import { EMPTY_PICKS, DEFAULT_SETTINGS } from "./defaults.js";

/** @import { Engine } from "../../engine/engine.js" */
/** @import { CallOptions } from "../../rfspeccheck.js" */
/** @import { Picks, Plan, Preview, Recipe, Run, Settings, Source } from "./types.js" */

/**
 * "data": the source or its preview changed. "model": the settings or their plan did. "runs": the
 * runs or the one shown did. "edit": a run under way is now out of date. "progress": of reading.
 * @typedef {"data" | "model" | "runs" | "edit" | "progress"} Topic
 */

export class Bench {
  /** @type {Source | null} */
  source = null;
  /** @type {Preview | null} */
  preview = null;
  /** @type {unknown} */
  readError = null;
  reading = false;
  settings = DEFAULT_SETTINGS;
  picks = EMPTY_PICKS;
  /** @type {Plan | null} */
  plan = null;
  /** @type {unknown} */
  planError = null;
  /** @type {Run[]} */
  runs = [];
  /** @type {Run | null} */
  shown = null;
  unsaved = false;
  /** The name of the example that the file is, if it is one. @type {string | null} */
  example = null;

  #events = new EventTarget();
  #asking = new AbortController();
  /** @type {Promise<void>} */
  #pending = Promise.resolve();
  /** What the next plan must still do. @type {{guess?: boolean, picks?: Picks, rename?: Record<string, string>}} */
  #owed = {};
  /** The last data's model, for when its corrected file comes. @type {{names: string, settings: Settings} | null} */
  #before = null;

  /** @param {Engine} engine */
  constructor(engine) {
    this.engine = engine;
  }

  /** @param {Topic} topic @param {(detail: any) => void} listener */
  on(topic, listener) {
    this.#events.addEventListener(topic, (event) =>
      listener(/** @type {CustomEvent} */ (event).detail),
    );
  }

  /**
   * Starts on new data. Without a formula, the model is guessed.
   * @param {File} file
   * @param {Partial<Recipe> & {settings?: Partial<Settings>, runs?: Run[], shown?: Run | null, example?: string | null}} [start]
   */
  open(file, { options = {}, reshape = null, settings, runs = [], shown, example } = {}) {
    if (this.preview) this.#before = { names: namesOf(this.preview), settings: this.settings };
    Object.assign(this, { preview: null, plan: null, picks: EMPTY_PICKS, runs, unsaved: false });
    this.example = example ?? null;
    this.source = { file, options, reshape };
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.#owed = { guess: !settings };
    this.#restart(shown ?? null, true);
  }

  /**
   * Reads the file in another way.
   * @param {Partial<Recipe>} recipe
   * @param {{guess?: boolean, rename?: Record<string, string>}} [consequence] for the model
   */
  reread(recipe, consequence) {
    if (!this.source) return;
    this.source = { ...this.source, ...recipe };
    this.unsaved = true;
    this.#owe(consequence);
    this.#restart(null, true);
  }

  /** @param {Partial<Settings>} changes @param {Record<string, string>} [rename] of columns in the model */
  edit(changes, rename) {
    if ("formula" in changes) {
      this.#owed = {};
      changes = { complete: [], ...changes };
    }
    this.settings = { ...this.settings, ...changes };
    this.unsaved = true;
    this.#owe({ rename });
    this.#restart(null);
  }

  /** @param {Partial<Picks>} changes */
  pick(changes) {
    this.settings = { ...this.settings, complete: [] };
    this.unsaved = true;
    this.#owed.picks = this.picks = { ...this.picks, ...changes };
    this.#restart(null);
  }

  /** Brings an earlier run back, with the settings that gave it. @param {Run} run */
  show(run) {
    if (!this.source) return;
    const { options, reshape, settings } = run;
    const reread = options !== this.source.options || reshape !== this.source.reshape;
    this.source = { ...this.source, options, reshape };
    this.settings = settings;
    this.#owed = {};
    this.#restart(run, reread);
  }

  /** Tries again after a failure that was not the input's. */
  retry() {
    this.#restart(this.shown, true);
  }

  /** Whether a check can run, once Python has caught up with the last change. */
  async ready() {
    for (let awaited; awaited !== this.#pending;) await (awaited = this.#pending);
    return Boolean(this.plan && !this.plan.todo && !this.plan.error && !this.planError);
  }

  /** @param {CallOptions & {signal: AbortSignal}} callOptions @returns {Promise<Run>} */
  async check(callOptions) {
    const { settings } = this;
    const { file, ...recipe } = /** @type {Source} */ (this.source);
    const source = { file, ...recipe };
    const outcome = await this.engine.call("workbench.check", { source, settings }, callOptions);
    return { ...recipe, settings, outcome };
  }

  /** Keeps a finished run and shows it. It replaces one with the very same settings. @param {Run} run */
  keep(run) {
    const key = (/** @type {Run} */ one) =>
      JSON.stringify([one.options, one.reshape, one.settings]);
    this.runs = [...this.runs.filter((other) => key(other) !== key(run)), run];
    this.shown = run;
    this.unsaved = true;
    this.#emit("runs");
  }

  /** @param {Run} run */
  forget(run) {
    this.runs = this.runs.filter((other) => other !== run);
    if (this.shown === run) this.shown = null;
    this.#emit("runs");
  }

  /** Calls an operation on the data and settings of a run. @param {string} operation @param {Run} run @param {object} [args] @param {CallOptions} [options] */
  callOn(operation, run, args, options) {
    const source = { file: this.source?.file, options: run.options, reshape: run.reshape };
    return this.engine.call(operation, { source, settings: run.settings, ...args }, options);
  }

  /** Decides a run again at another τ. @param {Run} run @param {number} threshold @param {CallOptions} options */
  async redecide(run, threshold, options) {
    const { result } = run.outcome;
    run.outcome = await this.callOn("workbench.redecide", run, { result, threshold }, options);
    run.settings = { ...run.settings, threshold };
    if (this.shown === run) this.settings = { ...this.settings, threshold };
    this.unsaved = true;
    this.#emit("model");
    this.#emit("runs");
  }

  /** @param {{guess?: boolean, rename?: Record<string, string>}} [consequence] */
  #owe({ guess, rename } = {}) {
    if (guess) this.#owed = { guess };
    if (rename) this.#owed.rename = { ...this.#owed.rename, ...rename };
  }

  /** @param {Topic} topic @param {unknown} [detail] */
  #emit(topic, detail) {
    this.#events.dispatchEvent(new CustomEvent(topic, { detail }));
  }

  /** Drops what was asked of Python before, and asks anew. @param {Run | null} shown */
  #restart(shown, reread = false) {
    this.#asking.abort();
    this.#asking = new AbortController();
    this.reading ||= reread;
    this.shown = shown;
    this.#emit("edit");
    this.#emit("runs");
    if (reread) this.#emit("data");
    this.#pending = this.#update(this.#asking.signal);
  }

  /** @param {AbortSignal} signal */
  async #update(signal) {
    const { source } = this;
    if (this.reading) {
      const onProgress = (/** @type {unknown} */ progress) => this.#emit("progress", progress);
      const reading = this.engine.call("workbench.preview", { source }, { signal, onProgress });
      const [preview, error] = await settle(reading);
      if (signal.aborted) return;
      Object.assign(this, { preview: preview ?? this.preview, readError: error, reading: false });
      if (preview && this.#owed.guess) this.#adoptGuess(preview);
      this.#emit("data");
    }
    if (this.readError) {
      this.plan = null;
    } else {
      const { picks, rename } = this.#owed;
      const args = { source, settings: this.settings, picks, rename };
      const [plan, error] = await settle(this.engine.call("workbench.plan", args, { signal }));
      if (signal.aborted) return;
      this.planError = error;
      if (plan) this.#adoptPlan(plan);
    }
    this.#emit("model");
  }

  /** @param {Preview} preview */
  #adoptGuess(preview) {
    const kept =
      this.#before?.names === namesOf(preview) && this.#before.settings.formula
        ? this.#before.settings
        : null;
    const { B, trees, seed, threshold, screen, reml } = this.settings;
    this.settings = {
      ...DEFAULT_SETTINGS,
      B,
      trees,
      seed,
      threshold,
      screen,
      reml,
      ...(kept ?? preview.guess),
    };
    this.picks = EMPTY_PICKS;
    this.#owed = {};
  }

  /** @param {Plan} plan */
  #adoptPlan(plan) {
    this.plan = plan;
    this.settings = plan.settings;
    this.picks = plan.picks ?? this.picks;
    this.#owed = {};
  }
}

/** @param {Preview} preview */
const namesOf = ({ columns }) => JSON.stringify(columns.map(({ name }) => name));

/** @template T @param {Promise<T>} promise @returns {Promise<[T | null, unknown]>} */
const settle = (promise) =>
  promise.then(
    (value) => [value, null],
    (error) => [null, error],
  );
