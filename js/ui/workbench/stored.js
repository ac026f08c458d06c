// The two stored formats. A link holds settings; a saved analysis also holds the data and results.
import { InputError } from "../../engine/errors.js";
import { DEFAULT_SETTINGS, EXAMPLES } from "./defaults.js";

/** @import { Bench } from "./bench.js" */
/** @import { Recipe, Run, Settings, Source } from "./types.js" */
/** @typedef {Recipe & {settings: Partial<Settings>, example: string | null}} Link */

const LINK_VERSION = 1;
const SAVED_VERSION = 1;
const SAVED_FORMAT = "rfspeccheck-analysis";
const MAX_SAVED_BYTES = 200e6;
const LINK_START = "#data?";

/** The settings go after the #, which a browser sends to no server. @param {Run} run @param {string | null} example */
export function writeLink({ options, reshape, settings }, example) {
  const query = new URLSearchParams({
    v: String(LINK_VERSION),
    s: JSON.stringify({ settings, options, reshape, example }),
  });
  return `${location.href.split("#")[0]}${LINK_START}${query}`;
}

/** @param {string} hash */
export const isLink = (hash) => hash.startsWith(LINK_START);

/** @param {string} hash @returns {Link} */
export function readLink(hash) {
  const query = new URLSearchParams(hash.slice(LINK_START.length));
  return decode("link", Number(query.get("v")), LINK_VERSION, () => {
    const stored = JSON.parse(query.get("s") ?? "");
    const example = EXAMPLES.find(({ name }) => name === stored.example)?.name ?? null;
    return { ...setupOf(stored), example };
  });
}

/** @param {Bench} bench */
export async function writeSaved({ source, settings, runs, shown, example }) {
  const { file, options, reshape } = /** @type {Source} */ (source);
  return JSON.stringify({
    format: SAVED_FORMAT,
    version: SAVED_VERSION,
    ...{ options, reshape, settings, example, runs },
    shown: shown && runs.indexOf(shown),
    file: { name: file.name, base64: await toBase64(file) },
  });
}

/** What `Bench.open` needs, or null if the file is no saved analysis. @param {File} file @returns {Promise<Parameters<Bench["open"]> | null>} */
export async function readSaved(file) {
  // A failure to read is left to the engine, which has a message for it.
  const start = await file
    .slice(0, 200)
    .text()
    .catch(() => "");
  if (!new RegExp(`^\\s*\\{\\s*"format":\\s*"${SAVED_FORMAT}"`).test(start)) return null;
  if (file.size > MAX_SAVED_BYTES) {
    throw new InputError(`This saved analysis is over the limit of ${MAX_SAVED_BYTES / 1e6} MB.`);
  }
  const text = await file.text();
  const version = Number(/"version":\s*(\d+)/.exec(start)?.[1]);
  return decode("saved analysis", version, SAVED_VERSION, () => {
    const stored = JSON.parse(text);
    const data = new File([fromBase64(stored.file.base64)], stored.file.name);
    const runs = stored.runs.map(runOf);
    const example = EXAMPLES.find(({ name }) => name === stored.example)?.name;
    return [data, { ...setupOf(stored), runs, shown: runs[stored.shown], example }];
  });
}

/** @template T @param {string} what @param {number} version @param {number} newest @param {() => T} parse */
function decode(what, version, newest, parse) {
  if (version > newest) {
    throw new InputError(
      `This ${what} was made by a newer release. Reload the page, then try again.`,
    );
  }
  try {
    if (version >= 1) return parse();
  } catch {
    // Whatever is malformed, the advice is the same.
  }
  throw new InputError(`This ${what} is damaged or cut short, so it cannot be opened.`);
}

/** @param {any} stored @returns {Recipe & {settings: Settings}} */
function setupOf(stored) {
  const { options = {}, reshape = null } = stored;
  const entries = Object.entries(DEFAULT_SETTINGS).map(([name, usual]) => {
    const value = stored.settings[name] ?? usual;
    if (value !== usual && typeof value !== typeof (usual ?? "")) throw new TypeError(name);
    return [name, value];
  });
  const lists = [...Object.values(options.missing ?? {}), ...Object.values(reshape?.columns ?? {})];
  if (reshape) lists.push(reshape.times);
  if (!lists.every(Array.isArray)) throw new TypeError("options");
  return { options: { ...options }, reshape, settings: Object.fromEntries(entries) };
}

/** @param {any} stored @returns {Run} */
function runOf(stored) {
  const { result, pictures } = stored.outcome;
  if (!result.headline.status || ![result.null, result.notes, pictures].every(Array.isArray)) {
    throw new TypeError("outcome");
  }
  return { ...setupOf(stored), outcome: stored.outcome };
}

/** @param {Blob} blob @returns {Promise<string>} */
const toBase64 = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,").at(-1) ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  return new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
}
