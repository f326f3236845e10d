import { gzipSync } from "node:zlib";
import { type BookType, CFB, utils, write } from "@e965/xlsx";
import { formatDelimited, generateRows, type Shape } from "./inputs";

/** Without `day`, as the page would ask what to do about its repeated dates. */
function createTableRows(shape: Shape) {
  const rows = [...generateRows(shape)];
  return rows.map((cells) => cells.toSpliced(rows[0]?.indexOf("day") ?? 0, 1));
}

const writeCsv = (shape: Shape) => formatDelimited(createTableRows(shape));
const createSeriesRows = (shape: Shape) => [...generateRows({ ...shape, kind: "series" })];

function createWorkbookWriter(bookType: BookType) {
  return (shape: Shape): Buffer => {
    // Writing a workbook is slow, and an xls sheet ends at row 65,536.
    const sheet = utils.aoa_to_sheet(createTableRows({ ...shape, rowCount: shape.rowCount / 5 }), { dense: true });
    return write(utils.book_new(sheet, "Data"), { type: "buffer", bookType, compression: true, bookSST: true });
  };
}

function writeZip(shape: Shape): Buffer {
  const archive = CFB.utils.cfb_new();
  CFB.utils.cfb_add(archive, "data.csv", Buffer.from(writeCsv(shape)));
  return CFB.write(archive, { type: "buffer", fileType: "zip", compression: true });
}

function writeWideCsv(shape: Shape): string {
  const rows = createSeriesRows({ ...shape, rowCount: shape.rowCount / 20 });
  return formatDelimited((rows[0] ?? []).map((_, column) => rows.map((cells) => cells[column] ?? "")));
}

function writeLongCsv(shape: Shape): string {
  const [names = [], ...rows] = createSeriesRows({ ...shape, rowCount: shape.rowCount / 10 });
  const stacked = rows.flatMap(([date = "", ...values]) =>
    values.map((value, index) => [date, names[index + 1] ?? "", value]),
  );
  return formatDelimited([["date", "series", "value"], ...stacked]);
}

function writeYearGridCsv(shape: Shape): string {
  const years = createSeriesRows({ ...shape, rowCount: Math.min(shape.rowCount / 10, 200), featureCount: 12 }).slice(1);
  const names = "Year Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
  return formatDelimited([names, ...years.map((cells, index) => [1820 + index, ...cells.slice(-12)])]);
}

/** A writer for each supported file format, keyed by file name. */
export const FORMATS: Record<string, (shape: Shape) => string | Buffer> = {
  "commas.csv": writeCsv,
  "tabs.tsv": (shape) => formatDelimited(createTableRows(shape), "\t"),
  "spaces.txt": (shape) => formatDelimited(createSeriesRows(shape), "   "),
  "decimal-commas.csv": (shape) => formatDelimited(createTableRows(shape), ";").replaceAll(".", ","),
  "quoted.csv": (shape) => writeCsv(shape).replace(/[^,\n]+/g, '"$&"'),
  "day-first.csv": (shape) => formatDelimited(createSeriesRows(shape)).replace(/^(\d+)-(\d+)-(\d+)/gm, "$3/$2/$1"),
  "utf-16.csv": (shape) => Buffer.from(`\ufeff${writeCsv(shape)}`, "utf16le"),
  "windows-1252.csv": (shape) => Buffer.from(writeCsv(shape).replaceAll("region", "région"), "latin1"),
  "packed.csv.gz": (shape) => gzipSync(writeCsv(shape)),
  "packed.zip": writeZip,
  "workbook.xlsx": createWorkbookWriter("xlsx"),
  "workbook.xls": createWorkbookWriter("biff8"),
  "workbook.ods": createWorkbookWriter("ods"),
  "dates-across.csv": writeWideCsv,
  "long-form.csv": writeLongCsv,
  "year-grid.csv": writeYearGridCsv,
};
