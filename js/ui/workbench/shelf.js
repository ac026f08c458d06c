// Another sheet or layout of the same file. The work that is left waits on the document's shelf.
import { carried } from "./carrying.js";
import { guessed, restored, sameRows, withAllRows } from "./work.js";

/** @import { ReadOptions } from "../../source.js" */
/** @import { Doc, Setup, Work } from "./types.js" */
/** @import { Ask } from "./work.js" */

const SHELF_SIZE = 20;

/** All the work on the file, the latest first. @param {Doc} doc @returns {Work[]} */
function allWork({ options, reshape, settings, following, preview, picks, plan, shelf }) {
  return [{ options, reshape, settings, following, preview, picks, plan }, ...shelf];
}

/** Beyond its size, the shelf keeps only each sheet's latest work. @param {Doc} doc @param {Work} work @param {Work[]} left @returns {Doc} */
function turnedTo(doc, work, left) {
  const sheets = left.map(({ preview }) => preview.layout.sheet);
  const shelf = left.filter((_, at) => at < SHELF_SIZE || sheets.indexOf(sheets[at]) === at);
  return { ...doc, ...work, shelf, asides: {}, remark: "" };
}

/** The same file with another sheet, separator or header. @param {Ask} ask @param {Doc} doc @param {ReadOptions} layout */
export async function relaid(ask, doc, layout) {
  const { file, settings, preview } = doc;
  const known = allWork(doc);
  const sheet = layout.sheet ?? preview.layout.sheet;
  const own = known.filter((work) => work.preview.layout.sheet === sheet);
  /** @param {Work} work @param {Work} [used] */
  const after = (work, used) =>
    turnedTo(
      doc,
      work,
      known.filter((other) => other !== used),
    );
  if (sheet !== preview.layout.sheet && own.length > 0) return after(own[0], own[0]);
  // A sheet takes nothing from another, whose times and missing codes need not be its own.
  for (const earlier of own) {
    const work = await carried(ask, file, layout, earlier);
    if (!work) continue;
    const kept = sameRows(work, earlier) ? work : await withAllRows(ask, file, work);
    return after(kept, earlier);
  }
  return after(await guessed(ask, file, { options: layout, reshape: null }, settings));
}

/** The document with an earlier setup, which may be of another sheet. @param {Ask} ask @param {Doc} doc @param {Setup} setup @returns {Promise<Doc>} */
export async function returnedTo(ask, doc, setup) {
  const work = { ...(await restored(ask, doc.file, setup)), settings: setup.settings };
  const sameSheet = work.preview.layout.sheet === doc.preview.layout.sheet;
  return sameSheet ? { ...doc, ...work } : turnedTo(doc, work, allWork(doc));
}
