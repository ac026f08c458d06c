// What the operations of py/rfspeccheck/browser/lab.py give.
import type { Finding, Kind, Model, Picture, Result } from "../../rfspeccheck.js";

/** `low` and `high` bound a 95% interval. With no trials there is no rate. */
export interface Rate {
  hits: number;
  trials: number;
  rate: number | null;
  low: number;
  high: number;
}

export interface Tally {
  rule: Rate;
  screen: Rate;
  singular: number;
  failed: number;
  /** How many replicates failed, by cause. */
  failures: Record<string, number>;
}

export type Axis = "clusters" | "size" | "sigma" | "effect";
export type Cell = Tally & Record<Axis, number> & { study: string; published: number | null };

export interface Study {
  cells: Cell[];
  replicates: number;
  B: number;
  threshold: number;
  trees: number;
  seed: number;
  engine: string;
  done: number;
  total: number;
  credit: string;
}

export interface Power {
  rows: (Tally & { kind: Kind | "none"; size: number; fault: string; sentence: string })[];
  summary: string[];
  skipped: Partial<Record<Kind, string>>;
  /** The rounds so far: one data set for every row. */
  replicates: number;
}

export interface Example {
  name: string;
  about: string;
  sabotaged: boolean;
  settings: Model & { B: number };
}

export interface Checked {
  result: Result;
  picture: Picture;
}

export interface Figures {
  aic: number;
  bic: number;
  observed_r2: number;
  null_lower: number;
  null_upper: number;
  flagged: boolean;
}

export interface Comparison {
  rows: {
    model: string;
    formula: string;
    n_obs: number;
    ours: Figures;
    published: Figures;
    findings: Omit<Finding, "repair" | "picture">[];
  }[];
  B: number;
  trees: number;
  seed: number;
  note: string;
  credit: string;
}
