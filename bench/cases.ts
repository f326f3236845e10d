// A case's name starts with its schema entry. `features.bench.ts` checks that every entry has a case.

import { formatDay, type Shape } from "./inputs";
import { CLASSES, createLogRange, FOLDS, RETURNS, type Study, withColumns, withLags, withModel } from "./studies";

export interface Case {
  name: string;
  kind: Shape["kind"];
  study: Study;
  /** Caps the row count of a case that takes over a few seconds on the large input. */
  maxRows?: number;
  transformFile?(file: string): string;
}

const createTableCase = (name: string, study: Study, overrides = {}): Case => ({
  name,
  kind: "table",
  study,
  ...overrides,
});
const createSeriesCase = (name: string, study: Study, overrides = {}): Case => ({
  name,
  kind: "series",
  study,
  ...overrides,
});

const createDeriveCase = (transform: string, settings: object, overrides = {}) =>
  createSeriesCase(`derive ${transform}`, { derive: [{ transform, ...settings }] }, overrides);
const createFeatureCase = (kind: string, settings: object = {}) =>
  createSeriesCase(`features ${kind}`, { features: [...withLags(["y"], 1).features, { kind, ...settings }] });
const createSplitCase = (kind: string, settings: object = {}) =>
  createTableCase(`split ${kind}`, { split: { kind, ...settings } });
const createResamplingCase = (kind: string, settings: object = {}, overrides = {}) =>
  createTableCase(`resampling ${kind}`, { resampling: { kind, ...settings } }, overrides);
/** `extraColumn` is an additional input column for the step. */
const createStepCase = (step: string, settings: object = {}, extraColumn = "size") =>
  createTableCase(`recipe ${step}`, {
    ...FOLDS,
    ...withColumns("x*", "region", extraColumn),
    recipe: [{ step, ...settings }],
  });
const createRegressionCase = (kind: string, settings: object = {}, overrides = {}) =>
  createTableCase(`models ${kind}`, withModel(kind, settings), overrides);
const createClassificationCase = (kind: string, settings: object = {}) =>
  createTableCase(`models ${kind} of classes`, { ...CLASSES, ...withModel(kind, settings) });
const createForecastCase = (kind: string, settings: object = {}, study: Study = {}) =>
  createSeriesCase(`models ${kind}`, { ...withModel(kind, settings), ...study });
const createSearchCase = (kind: string, settings: object) =>
  createTableCase(
    `search ${kind}`,
    {
      ...FOLDS,
      ...withModel("boost", {
        trees: 15,
        learn_rate: createLogRange(0.03, 0.5),
        leaves: createLogRange(4, 32),
        search: { kind, ...settings },
      }),
    },
    { maxRows: 10_000 },
  );

const X_COLUMNS = { columns: ["x*"] };
const LASSO = { penalty: createLogRange(0.001, 1), search: { kind: "regular", levels: 20 } };
const REFITS = { split: { test: 12, refit: "expanding" } };
const LASSO_MODELS = [0.01, 0.03, 0.1, 0.3, 1].map((penalty) => ({
  name: `Lasso ${penalty}`,
  model: "linear",
  penalty,
}));
const FORECASTERS = { models: [{ model: "naive" }, { model: "ar" }, { model: "linear" }, ...LASSO_MODELS] };
const addTransformCodes = (file: string) =>
  file.replace(/^.*\n/, (names) => `${names}Transform:${",2".repeat(names.split(",").length - 1)}\n`);

export const CASES: Case[] = [
  createTableCase("features columns", {}),
  createTableCase("data filter", { data: { filter: 'x1 > -1 and region != "region 2"' } }),
  createSplitCase("random", { strata: "y" }),
  createSplitCase("group", { group: "region" }),
  createSplitCase("column", { column: "set" }),
  createTableCase("split all", { split: { kind: "all" }, ...withModel("supplied", { column: "x1" }) }),
  createResamplingCase("vfold", { strata: "y" }),
  createResamplingCase("validation"),
  createResamplingCase("group_vfold", { group: "region", v: 4 }),
  createResamplingCase("loo", {}, { maxRows: 1000 }),
  createResamplingCase("bootstrap"),
  createTableCase("resampling nested", { resampling: { kind: "nested" }, ...withModel("linear", LASSO) }),
  createResamplingCase("column", { column: "fold" }),

  ...["impute_mean", "impute_median"].map((name) => createStepCase(name, {}, "age")),
  ...["impute_mode", "unknown", "other", "dummy"].map((name) => createStepCase(name, {}, "shop")),
  ...["nzv", "corr", "zv", "normalize", "range", "yeo_johnson", "clip", "pca"].map((name) => createStepCase(name)),
  ...["log", "sqrt", "box_cox", "rm"].map((name) => createStepCase(name, { columns: ["size"] })),
  ...["cut", "poly", "spline", "interact", "select"].map((name) => createStepCase(name, X_COLUMNS)),
  createStepCase("ratio", { ...X_COLUMNS, denom: ["size"] }),
  ...["date", "holiday"].map((name) => createStepCase(name, {}, "day")),
  createTableCase("recipe downsample", { ...CLASSES, ...FOLDS, recipe: [{ step: "downsample" }] }),

  createRegressionCase("mean"),
  createRegressionCase("linear"),
  createTableCase("models linear as a lasso", { ...FOLDS, ...withModel("linear", LASSO) }),
  createTableCase("models linear as a ridge", { ...FOLDS, ...withModel("linear", { ...LASSO, mixture: 0 }) }),
  createClassificationCase("logistic"),
  createTableCase("models logistic as a lasso", { ...CLASSES, ...FOLDS, ...withModel("logistic", LASSO) }),
  createTableCase("models logistic of six classes", {
    ...CLASSES,
    target: { column: "region" },
    ...withColumns("x*", "y"),
  }),
  createRegressionCase("knn", {}, { maxRows: 20_000 }),
  createRegressionCase("tree"),
  createRegressionCase("forest", { trees: 30 }),
  createClassificationCase("forest", { trees: 30 }),
  createRegressionCase("boost"),
  createClassificationCase("boost"),
  createRegressionCase("mlp", { hidden_units: [32, 16], epochs: 20 }),
  createClassificationCase("mlp", { batch_size: 64, epochs: 5, dropout: 0.2, stop_iter: 3 }),

  createSearchCase("regular", { levels: 3 }),
  createSearchCase("random", { size: 9 }),
  createSearchCase("space_filling", { size: 9 }),
  createSearchCase("race", { size: 9 }),
  createSearchCase("bayes", { iter: 5 }),
  createSearchCase("anneal", { iter: 5 }),

  createTableCase("compare numbers", { models: LASSO_MODELS, metrics: ["rmse", "mae", "mape", "smape", "r2"] }),
  createTableCase("compare classes", {
    ...CLASSES,
    models: [{ model: "mean" }, { model: "logistic" }, { model: "tree" }],
    metrics: "roc_auc pr_auc accuracy sensitivity specificity precision f1 kappa brier log_loss".split(" "),
  }),

  ...["pct_change", "diff", "log", "log_diff"].map((name) => createDeriveCase(name, { from: "price", name: "x0" })),
  createDeriveCase("formula", { name: "x0", formula: "if(x1 > 0, log(price), sqrt(abs(x2)))" }),
  createDeriveCase("fred_codes", {}, { alter: addTransformCodes }),
  createDeriveCase("ignore", { from: "y", time: formatDay(50) }),
  createSeriesCase("periods weekly", { data: { periods: { frequency: "weekly" } }, ...withLags(["y"], 1) }),
  createSeriesCase("target transformed", { target: { column: "y", transform: "log_diff" } }),
  createSeriesCase("target at several horizons", { target: { column: "y", horizon: [1, 7, 14] }, ...REFITS }),

  createFeatureCase("lag", { ...X_COLUMNS, lags: [1, 2, 3, 4, 5, 6, 7] }),
  createFeatureCase("rolling", { ...X_COLUMNS, stat: "sd", windows: [7, 28] }),
  createFeatureCase("change", { ...X_COLUMNS, windows: [7, 28] }),
  createFeatureCase("calendar", { parts: ["weekday", "month"] }),
  createFeatureCase("fourier", { order: 6 }),
  createFeatureCase("indicator", { time: formatDay(50) }),
  createFeatureCase("known", { columns: ["guess"] }),
  createFeatureCase("holiday"),
  createSeriesCase("split time", { split: { kind: "time", refit: "rolling", window: 100 } }),
  createSeriesCase("split time, expanding", { split: { kind: "time", refit: "expanding" } }),
  createSeriesCase("resampling rolling", { resampling: { kind: "rolling", window: 100 } }),
  createSeriesCase("resampling time_folds", { resampling: { kind: "time_folds" } }),

  ...["naive", "seasonal_naive", "drift", "ar", "theta", "ets", "arima", "stl", "auto"].map((name) =>
    createForecastCase(name, {}, REFITS),
  ),
  createForecastCase("intermittent", {}, { ...REFITS, target: { column: "orders" } }),
  createForecastCase("garch", { errors: "student" }, { ...REFITS, ...RETURNS, metrics: ["qlike"] }),
  createForecastCase("lstm", { epochs: 20 }),
  createForecastCase("supplied", { column: "guess" }),
  createSeriesCase("models combination", { models: [...LASSO_MODELS, { model: "combination" }] }),
  createSeriesCase("compare forecasts", { ...FORECASTERS, metrics: ["rmse", "mase", "directional_accuracy"] }),
  createSeriesCase("compare a period", {
    ...FORECASTERS,
    split: { test: 0.5 },
    compare: { from: formatDay(0), loss: "absolute" },
  }),
];

const TUNED_BOOST = {
  model: "boost",
  trees: 30,
  learn_rate: createLogRange(0.03, 0.5),
  search: { kind: "bayes", initial: 3, iter: 2 },
};

/** Studies whose views are timed. Each view shows the best model that it supports. */
export const VIEW_CASES: (Case & { views: string[] })[] = [
  {
    ...createTableCase("classes", { ...CLASSES, ...FOLDS, models: [{ model: "logistic" }, { model: "tree" }] }),
    views: ["overview", "confusion", "probabilities", "folds", "tests", "coefficients", "trees", "notes", "runs"],
  },
  {
    ...createTableCase("numbers", {
      resampling: { kind: "validation" },
      target: { column: "y", over: ["x1", "x2"] },
      models: [TUNED_BOOST, { model: "mlp", epochs: 10 }],
    }),
    views: ["overview", "predictions", "fit", "tuning", "search", "training", "trees"],
  },
  {
    ...createSeriesCase("forecasts", {
      target: { column: "y", horizon: [1, 2] },
      split: { refit: "expanding", every: 10 },
      models: [{ model: "naive" }, { model: "theta" }, ...LASSO_MODELS.slice(-2)],
    }),
    views: ["overview", "forecasts", "outlook", "horizons", "tests"],
  },
  { ...createSeriesCase("refits", { ...REFITS, models: LASSO_MODELS.slice(-1) }), views: ["selection"] },
  { ...createSeriesCase("returns", { ...RETURNS, ...withModel("garch") }), views: ["volatility"] },
];

export const EXPLANATION_CASES = [
  createRegressionCase("linear"),
  createRegressionCase("boost", { trees: 30 }),
  createRegressionCase("mlp", { epochs: 10 }),
];
export const EXPLANATIONS = ["importance", "dependence", "shapley"];
