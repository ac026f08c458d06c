import type { Engine } from "../../engine/engine.js";
import type { Power, RepairPath, Result, Settings } from "../../python.js";
import type { Source } from "../../source.js";

/** What the user has asked for about a result. It stays with that result. */
export interface Sequels {
  /** By a repair's action, or by "" for the whole path. */
  repairs: Record<string, RepairPath>;
  power: { rates: Power; finished: boolean; threshold: number } | null;
}

/** A result, with all that its view needs to ask more about it. */
export interface Subject {
  engine: Engine;
  source: Source;
  settings: Partial<Settings>;
  result: Result;
  sequels: Sequels;
  keep(change: (sequels: Sequels) => Sequels): void;
  /** Checks again with other settings. Without it, no button offers to. */
  apply?(changes: Partial<Settings>, label: string): void;
  /** Takes the user to where the study is stated, if the page has such a place. */
  editStudy?(): void;
}
