/** A model, and how to check it. Only `data` and `formula` are required. */
export interface CheckRequest {
  /** A text table or a workbook, or CSV text. It never leaves the browser. */
  data: Blob | string;
  /** In lme4's syntax, such as `Reaction ~ Days + (Days | Subject)`. */
  formula: string;
  /** What the forest sees: `"~ Days + Subject"` or a list of columns. By default, the model's variables. */
  predictors?: string | string[];
  /** `ar1(time)`, `ar1(order(time))` or `car1(time)`. */
  correlation?: string;
  /** `exp(x)`, `power(x)` or `ident(group)`. */
  variance?: string;
  reml?: boolean;
  cluster?: string;
  time?: string;
  /** The number of permutations. */
  B?: number;
  /** The practical threshold τ. */
  threshold?: number;
  trees?: number;
  seed?: number;
  /** Whether to run the screen beside the published rule. */
  screen?: boolean;
  /** The options of Python's `read_table`, such as `{ sheet: "Visits", missing: [-9] }`. */
  read?: Record<string, unknown>;
}

export interface Progress {
  /** "load" (counted in bytes), "simulate", "fit", "forest", "permute" or "screen". */
  stage: string;
  done: number;
  total: number;
  /** During "permute": observed, null (the draws so far), upper, threshold and provisional. */
  details: Record<string, any>;
}

export interface CallOptions {
  onProgress?: (progress: Progress) => void;
  /** Cancels: the call rejects at once with the signal's reason. */
  signal?: AbortSignal;
  /** Ends the permutations early: the call resolves with the draws so far. */
  stop?: AbortSignal;
}

export interface Model {
  formula: string;
  correlation: string | null;
  variance: string | null;
  reml: boolean;
  /** Columns outside the model whose missing rows are dropped too. */
  complete: string[];
}

export interface Picture {
  title: string;
  x_label: string;
  y_label: string;
  /** For a factor: the label of x = 0, 1, … */
  x_levels?: string[] | null;
  points: [x: number, y: number][];
  lines: [x: number, y: number][][];
  line_labels?: string[] | null;
  curve: [x: number, y: number, low: number, high: number][];
  reference: number | null;
}

export type Kind = "shape" | "slope" | "serial" | "spread" | "between";

export interface Finding {
  kind: Kind;
  variables: string[];
  pvalue: number;
  size: number;
  size_text: string;
  description: string;
  material: boolean;
  suggestion: string;
  repair: (Model & { action: string; delta_bic: number }) | null;
  picture: Picture;
}

export interface Screen {
  /** Family-wise, over all the checks that ran. */
  pvalue: number;
  /** A check that did not run has the reason in `not_run`, and no p-value. */
  checks: { kind: Kind; question: string; pvalue: number | null; not_run: string | null }[];
  /** The significant ones, likeliest cause first. */
  findings: Finding[];
  /** The column that ordered each cluster's rows. */
  time: string | null;
  notes: string[];
  report: string;
}

export interface Fit extends Model {
  loglik: number;
  aic: number;
  bic: number;
  n_obs: number;
  sigma: number;
  singular: boolean;
  converged: boolean;
  fixed: Record<string, number>;
  se: Record<string, number>;
  notes: string[];
  summary: string;
}

/** Python's `to_dict()`. The published rule is at the top level. */
export interface Result {
  headline: {
    status: "flag" | "small" | "clear" | "none";
    title: string;
    text: string;
    next_step: string;
  };
  observed: number;
  null: number[];
  null_mean: number | null;
  lower: number | null;
  upper: number | null;
  pvalue: number | null;
  /** Null when there is no verdict. */
  flagged: boolean | null;
  threshold: number;
  importance: Record<string, number>;
  verdict: string;
  interpretation: string;
  report: string;
  predictors: string[];
  cluster: string;
  B: number;
  trees: number;
  seed: number;
  stopped: boolean;
  notes: string[];
  fit: Fit | null;
  screen: Screen | null;
}

export interface Engine {
  check(request: CheckRequest, options?: CallOptions): Promise<Result>;
  /** Ends the workers, and rejects the calls that are under way. */
  dispose(): void;
}

/** Downloads and starts the runtime. `workers` grow the forests: by default, one for each core. */
export function createEngine(
  options?: { workers?: number } & Omit<CallOptions, "stop">,
): Promise<Engine>;

/** Something in the data or the settings must change; the message says what. */
export class InputError extends Error {
  details: Record<string, any>;
}

/** A download or a worker failed. The same call may well succeed if it is made again. */
export class EngineError extends Error {}

export interface SpecCheckEvents {
  "rf-progress": CustomEvent<Progress>;
  "rf-result": CustomEvent<Result>;
  "rf-error": CustomEvent<Error>;
}

declare global {
  interface HTMLElementTagNameMap {
    "rf-spec-check": HTMLElement;
  }
  // The events bubble, so any element, or the document, can listen for them.
  interface GlobalEventHandlersEventMap extends SpecCheckEvents {}
}
