// The ways in: a file, an example, a link or a saved analysis. Each is a step that Undo takes back.
import { MAX_FILE_BYTES } from "#manifest";
import { signal } from "@preact/signals";
import { exampleFile } from "../../engine/assets.js";
import { InputError } from "../../engine/errors.js";
import { DEFAULT_SETTINGS } from "../settings.js";
import { opened } from "./carrying.js";
import { PASTED } from "./defaults.js";
import { isLink, readLink, readSaved } from "./stored.js";
import { docOf, restored } from "./work.js";

/** @import { ReadOptions } from "../../source.js" */
/** @import { Bench } from "./bench.js" */
/** @import { Link } from "./stored.js" */
/** @import { Doc, Problem, Setup } from "./types.js" */
/** @import { Ask } from "./work.js" */

export class Opening {
  /** A link's settings, waiting for their data. */
  link = signal(/** @type {Link | null} */ (null));
  /** Whether the ways in show although there is data. */
  choosing = signal(false);
  /** Whether the step under way is one of these. */
  underWay = signal(false);
  #bench;

  /** @param {Bench} bench */
  constructor(bench) {
    this.#bench = bench;
  }

  /** `options` are the user's answers about this file. @param {File} chosen @param {ReadOptions} [options] @returns {Promise<void>} */
  file = (chosen, options = {}) => {
    const copy = copyOf(chosen);
    /** @param {Doc | null} last @param {Ask} ask */
    const make = async (last, ask) => {
      const [file, link] = [await copy, this.link.value];
      const saved = await readSaved(file, ask);
      if (saved) return saved;
      if (!link) return opened(ask, file, options, last);
      const work = await restored(ask, file, { ...link, options: { ...link.options, ...options } });
      if (work.plan.lacking.length === 0) return docOf(file, work);
      throw new InputError(
        `${file.name} is not the link’s file: it has no column ${work.plan.lacking.join(" or ")}.`,
      );
    };
    const tryWith = async (/** @type {ReadOptions} */ others) => this.file(await copy, others);
    return this.#open(`Open ${chosen.name}`, make, {
      file: chosen.name,
      reading: { options, tryWith },
    });
  };

  /** @param {string} text */
  text = (text) => this.file(new File([text], PASTED));

  /** @param {string} name @param {Partial<Omit<Setup, "settings">> & {settings: Partial<Setup["settings"]>}} start */
  example(name, { options = {}, reshape = null, settings, following }) {
    return this.#open(`Open ${name}`, async (_, ask) => {
      const file = await exampleFile(`${name}.csv`);
      const setup = { options, reshape, following, settings: { ...DEFAULT_SETTINGS, ...settings } };
      return { ...docOf(file, await restored(ask, file, setup)), example: name };
    });
  }

  /** Follows the link in the address, and marks this entry of the history so that Back will not. */
  followLink = () => {
    if (!isLink(location.hash)) return;
    history.replaceState({ followed: true }, "");
    try {
      const link = readLink(location.hash);
      if (link.example) this.example(link.example, link);
      else this.link.value = link;
    } catch (error) {
      this.#bench.problem.value = { error, place: "open", retry: this.followLink };
    }
  };

  /** @param {string} label @param {(last: Doc | null, ask: Ask) => Promise<Doc>} make @param {Pick<Problem, "file" | "reading">} [about] */
  async #open(label, make, about) {
    if (this.underWay.value) this.#bench.stepping.stop();
    /** @type {typeof make} */
    const shown = async (last, ask) => {
      this.underWay.value = true;
      try {
        const doc = await make(last, ask);
        this.link.value = null;
        this.choosing.value = false;
        return doc;
      } finally {
        this.underWay.value = false;
      }
    };
    await this.#bench.attempt(label, shown, { place: "open", ...about });
  }
}

/** The analysis can then be saved even after the file on disk has changed. @param {File} file */
const copyOf = (file) =>
  file.size > MAX_FILE_BYTES
    ? file
    : file.arrayBuffer().then(
        (bytes) => new File([bytes], file.name),
        () => file,
      );
