// A paper's table as a Word document. This module and its library load on the first download.
import {
  Document,
  Packer,
  Paragraph,
  Table,
  TableBorders,
  TableCell,
  TableRow,
  TextRun,
} from "docx";
import { inXml } from "./figures.js";

const PAGE_WIDTH = 9026; // Between the margins of A4, in twentieths of a point.
const CHARACTER = 130;
const PADDING = 90;
const RULE = /** @type {const} */ ({ style: "single", size: 6, color: "000000" });

/** @param {string} text @param {import("docx").IRunOptions} [look] @param {import("docx").IParagraphOptions} [layout] */
const paragraph = (text, look, layout) =>
  new Paragraph({ ...layout, children: [new TextRun({ text: inXml(text), ...look })] });

/** The figures take the room that they need, and the labels the rest. @param {string[][]} lines */
function widthsOf(lines) {
  const others = lines[0].slice(1).map((_, index) => {
    const longest = Math.max(...lines.map((line) => line[index + 1]?.length ?? 0));
    return Math.min(longest, 16) * CHARACTER + 2 * PADDING;
  });
  return [others.reduce((left, width) => left - width, PAGE_WIDTH), ...others];
}

/** A row of one cell heads a part. @param {import("../../python.js").PaperTable} table */
function tableOf({ heads, align, rows }) {
  const lines = [heads, ...rows];
  /** @param {string[]} line @param {number} at */
  const cellsOf = (line, at) =>
    line.map((text, index) => {
      const look = { bold: at === 0, italics: line.length === 1 };
      const alignment = align[index] === ">" ? "right" : "left";
      return new TableCell({
        columnSpan: line.length === 1 ? heads.length : undefined,
        borders: {
          ...(at === 0 && { top: RULE }),
          ...([0, rows.length].includes(at) && { bottom: RULE }),
        },
        children: [paragraph(text, look, { alignment, keepNext: true })],
      });
    });
  return new Table({
    width: { size: PAGE_WIDTH, type: "dxa" },
    columnWidths: widthsOf(lines),
    borders: TableBorders.NONE,
    margins: { top: 30, bottom: 30, left: PADDING, right: PADDING },
    rows: lines.map(
      (line, at) =>
        new TableRow({ tableHeader: at === 0 || undefined, children: cellsOf(line, at) }),
    ),
  });
}

/** @param {import("../../python.js").PaperTable} table */
export function wordFileOf(table) {
  const children = [
    paragraph(table.caption, { bold: true }, { keepNext: true, spacing: { after: 100 } }),
    tableOf(table),
    paragraph(table.note, { size: 18 }, { spacing: { before: 80 } }),
  ];
  const styles = { default: { document: { run: { font: "Times New Roman", size: 20 } } } };
  return Packer.toBlob(new Document({ creator: "", styles, sections: [{ children }] }));
}
