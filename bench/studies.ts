import { readFileSync } from "node:fs";
import type { Shape } from "./inputs";

/** An experiment without `data.source`. */
export interface Study {
  data?: object;
  [key: string]: unknown;
}

export const resolveFromRoot = (path: string) => new URL(`../${path}`, import.meta.url);
export const readProjectFile = (path: string) => readFileSync(resolveFromRoot(path), "utf8");

export const withColumns = (...names: string[]) => ({ features: [{ kind: "columns", columns: names }] });
export const withLags = (columnNames: string[], ...lags: number[]) => ({
  features: [{ kind: "lag", columns: columnNames, lags }],
});
export const withModel = (model: string, settings: object = {}) => ({ models: [{ model, ...settings }] });
export const createLogRange = (low: number, high: number) => ({ range: [low, high], scale: "log" });

export const CLASSES = { target: { column: "outcome" }, ...withModel("logistic") };
export const FOLDS = { resampling: { kind: "vfold", v: 5 } };
export const RETURNS = {
  derive: [{ transform: "pct_change", from: "price", name: "return" }],
  target: { column: "return", horizon: 5, aggregate: "sd" },
  features: [{ kind: "rolling", columns: ["return"], stat: "sd", windows: [5, 21] }],
};

const BASE_STUDIES: Record<Shape["kind"], Study> = {
  table: withColumns("x*", "region"),
  series: { data: { time: "date" }, ...withLags(["y", "x*"], 1, 2, 7) },
};

/** A linear regression of `y`, with the keys of `study` as overrides. */
export function createExperiment({ kind }: Shape, source: string, study: Study): object {
  const baseStudy = { target: { column: "y" }, ...withModel("linear"), ...BASE_STUDIES[kind] };
  return { ...baseStudy, ...study, data: { ...baseStudy.data, ...study.data, source } };
}

export const INFLATION: Study & { models: { model: string; name: string }[] } = JSON.parse(
  readProjectFile("crates/examples/studies/us-inflation.json"),
);

/** With its nine named columns, it has 60. */
export const LARGE_TABLE: Shape = { kind: "table", rowCount: 300_000, featureCount: 51 };
export const LARGE_TABLE_STUDY = {
  ...CLASSES,
  ...FOLDS,
  ...withColumns("x*", "region", "shop", "age", "size"),
  recipe: [{ step: "impute_median" }, { step: "unknown" }, { step: "dummy" }, { step: "normalize" }],
  models: [{ model: "logistic" }, { model: "boost", trees: 20 }],
};
