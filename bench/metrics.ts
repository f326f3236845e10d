import { test } from "@playwright/test";

export interface MetricsTable {
  title: string;
  /** The rows are sorted by this column, the largest first. */
  sortColumn?: string;
}

export type MetricsRow = Record<string, string | number | undefined>;

/** Adds a row, named after the running case, to a table that is printed at the end. */
export function recordMetrics(table: MetricsTable, metrics: MetricsRow): void {
  const row = { case: test.info().title, ...metrics };
  test.info().annotations.push({ type: "figures", description: JSON.stringify({ table, row }) });
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
export const toMegabytes = (bytes: number) => bytes / 1e6;
