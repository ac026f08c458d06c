// What the workbench exchanges with py/rfspeccheck/browser/workbench.py.
import type { Picture, Result } from "../../rfspeccheck.js";

/** `read_table`'s options. Those for columns use the names that `rename` gives. */
export interface ReadOptions {
  sheet?: string;
  separator?: string;
  decimal?: string;
  header?: boolean;
  skip?: number;
  skip_last?: number;
  dates?: string;
  rename?: Record<string, string>;
  missing?: Record<string, string[]>;
  types?: Record<string, string>;
  labels?: Record<string, string>;
  stray_as_missing?: string[];
}

/** `wide_to_long`'s arguments. */
export interface Reshape {
  columns: Record<string, string[]>;
  times: (string | number)[];
  time: string;
  id: string | null;
}

/** How a file becomes a table. */
export interface Recipe {
  options: ReadOptions;
  reshape: Reshape | null;
}

export interface Source extends Recipe {
  file: File;
}

/** A doubt about the data, with the options that would settle it. */
export interface Question {
  problem: string;
  fixes: { label: string; options: ReadOptions }[];
}

export interface Column {
  name: string;
  /** The name as a formula spells it. */
  term: string;
  kind: "number" | "date" | "text";
  missing: number;
  distinct: number;
  examples: string[];
  /** A few whole numbers, which probably stand for groups. */
  coded: boolean;
  /** A value that may stand for missing. */
  suspect: string | null;
  /** The number in its name, which may be its time in wide data. */
  time: string;
  doubt: string | null;
}

export interface Preview {
  n_rows: number;
  /** After any reshaping. */
  columns: Column[];
  /** As read from the file. */
  read: Column[];
  first_rows: string[][];
  notes: string[];
  layout: { sheet: string | null; sheets: string[]; separator: string | null; skip: number };
  /** The reshaping that the columns' names suggest. */
  wide: Reshape | null;
  /** Whether some column seems to say whose each row is. */
  clustered: boolean;
  guess: Pick<Settings, "formula" | "time">;
}

export interface Settings {
  formula: string;
  correlation: string | null;
  variance: string | null;
  reml: boolean;
  /** Further columns that a row must have, so that a repair keeps to the rows it was judged on. */
  complete: string[];
  cluster: string | null;
  time: string | null;
  predictors: string | null;
  B: number;
  trees: number;
  seed: number;
  threshold: number;
  screen: boolean;
  /** A column of residuals to check in place of a model; "" until one is chosen. */
  residual: string | null;
  errors: "independent" | "normalized" | "raw" | null;
}

export interface Group {
  /** The first, within the others. */
  columns: string[];
  slopes: string[];
  intercept: boolean;
  correlated: boolean;
}

/** A model as the pickers hold it. Every string is a piece of formula. */
export interface Picks {
  response: string;
  intercept: boolean;
  fixed: string[];
  groups: Group[];
  correlation: { kind: string; time: string; group: string[] } | null;
  variance: { kind: string; by: string } | null;
}

/** What a run would do. */
export interface Plan {
  settings: Settings;
  picks: Picks | null;
  /** A choice that is still to be made. */
  todo: string | null;
  error: { message: string; details: Record<string, unknown> } | null;
  rows: string | null;
  notes: string[];
  predictors: string[];
  clusters: string[];
  picture: Picture | null;
}

export interface Outcome {
  result: Result;
  pictures: Picture[];
  /** Fingerprints of what two fits must share for their AIC and BIC to be comparable. */
  basis: Record<string, string> | null;
  /** What the reader did to the data. */
  notes: string[];
  methods: string;
  citation: string;
  python: string;
  versions: Record<string, string>;
}

export interface Run extends Recipe {
  settings: Settings;
  outcome: Outcome;
}

export interface Comparison {
  delta_aic: number | null;
  delta_bic: number | null;
  why_not: string | null;
}
