import { cpus } from "node:os";
import { stripVTControlCharacters } from "node:util";
import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";
import { SEED } from "./inputs";
import type { MetricsRow, MetricsTable } from "./metrics";

/** Prints what the cases have recorded. */
export default class MetricsReporter implements Reporter {
  private readonly tables = new Map<string, MetricsTable & { rows: MetricsRow[] }>();

  onTestEnd(test: TestCase, { annotations, status, errors, duration }: TestResult): void {
    console.error(`${status === "passed" ? "ran" : status} ${test.title} (${(duration / 1000).toFixed(1)} s)`);
    for (const error of errors) this.onError(error);
    for (const { description = "" } of annotations.filter(({ type }) => type === "figures")) {
      const { table, row }: { table: MetricsTable; row: MetricsRow } = JSON.parse(description);
      this.tables.set(table.title, { ...table, rows: [...(this.tables.get(table.title)?.rows ?? []), row] });
    }
  }

  onError({ message = "" }: TestError): void {
    console.error(stripVTControlCharacters(message));
  }

  onStdOut(text: string | Buffer): void {
    process.stderr.write(text);
  }

  onEnd(): void {
    console.log(`\n${cpus()[0]?.model}, seed ${SEED}`);
    for (const { title, sortColumn, rows } of this.tables.values()) {
      if (sortColumn) rows.sort((a, b) => Number(b[sortColumn] ?? 0) - Number(a[sortColumn] ?? 0));
      console.log(`\n${title}\n\n${formatTable(rows)}`);
    }
  }
}

function formatTable(rows: MetricsRow[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))].map((name) => {
    const cells = [name, ...rows.map((row) => formatCell(row[name]))];
    const width = Math.max(...cells.map((cell) => cell.length));
    const isNumeric = rows.some((row) => typeof row[name] === "number");
    return cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  const formatLine = (index: number) => columns.map((cells) => cells[index]).join("  ");
  return Array.from({ length: rows.length + 1 }, (_, index) => formatLine(index).trimEnd()).join("\n");
}

function formatCell(value: MetricsRow[string]): string {
  if (typeof value !== "number") return value ?? "";
  return value.toLocaleString(
    "en",
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}
