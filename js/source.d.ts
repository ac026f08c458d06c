// Where an operation's data comes from. The Python end is browser/subject.py.

/** `read_table`'s options. Those for columns use the names that `rename` gives. */
export interface ReadOptions {
  sheet?: string;
  encoding?: string;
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
  keep_summaries?: boolean;
  /** By the columns' names after any reshaping. */
  levels?: Record<string, string[]>;
}

/** `wide_to_long`'s arguments. */
export interface Reshape {
  columns: Record<string, string[]>;
  times: (string | number)[];
  time: string;
  id: string | null;
  number_rows?: boolean;
}

/** How a file becomes a table. */
export interface Recipe {
  options: ReadOptions;
  reshape: Reshape | null;
}

export type Source = (Recipe & { file: Blob }) | { simulation: Record<string, unknown> };
