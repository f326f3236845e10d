import { runInPage, runInTerminal, test } from "./harness";
import type { Shape } from "./inputs";
import { recordMemory } from "./memory";
import { median, recordMetrics, sum } from "./metrics";
import type { Task } from "./probe";
import {
  CLASSES,
  createLogRange,
  FOLDS,
  INFLATION,
  LARGE_TABLE,
  LARGE_TABLE_STUDY,
  type Study,
  withModel,
} from "./studies";
import { Tab } from "./tab";

type Workload = [Shape, Study];

const createTableShape = (rowCount: number, featureCount: number): Shape => ({ kind: "table", rowCount, featureCount });
const createSeriesShape = (rowCount: number, featureCount: number): Shape => ({
  kind: "series",
  rowCount,
  featureCount,
});
const createRollingSplit = (test: number) => ({ split: { test, refit: "rolling", window: 300 } });
const createTunedStudy = (kind: string, size: number, settings: object) => ({
  ...FOLDS,
  ...withModel(kind, { ...settings, search: { kind: "space_filling", size } }),
});

const PENALTY = { penalty: createLogRange(0.001, 1) };
const MODELS: Record<string, Study> = {
  linear: withModel("linear"),
  lasso: createTunedStudy("linear", 10, PENALTY),
  logistic: CLASSES,
  tree: withModel("tree"),
  forest: withModel("forest", { trees: 16 }),
  boost: withModel("boost", { trees: 50 }),
  mlp: withModel("mlp", { epochs: 30 }),
  pca: { recipe: [{ step: "pca" }] },
};
const ROLLING_MODELS: Record<string, Study> = {
  lasso: withModel("linear", { penalty: 0.05 }),
  boost: withModel("boost", { trees: 20 }),
  mlp: withModel("mlp", { epochs: 30 }),
  lstm: withModel("lstm", { epochs: 5 }),
  ets: withModel("ets"),
};
const TUNED_SETTINGS: Record<string, object> = {
  linear: PENALTY,
  knn: { neighbors: { range: [1, 100] } },
  tree: { cost_complexity: createLogRange(0.0001, 0.1), min_n: { range: [2, 40] } },
  boost: { trees: 10, learn_rate: createLogRange(0.01, 0.3) },
  mlp: { ...PENALTY, epochs: 20 },
};

/** Each function returns its workload at a `scale` of 1 or 10. */
const SCALING_CASES: [string, (scale: number) => Workload][] = [];
const addScalingCase = (name: string, createWorkload: (scale: number) => Workload) =>
  SCALING_CASES.push([name, createWorkload]);
for (const [name, study] of Object.entries(MODELS))
  addScalingCase(`rows of ${name}`, (scale) => [createTableShape(15_000 * scale, 12), study]);
addScalingCase("rows of knn", (scale) => [createTableShape(2000 * scale, 12), withModel("knn")]);
addScalingCase("rows of the tests", (scale) => [
  createTableShape(15_000 * scale, 12),
  { models: [{ model: "mean" }, { model: "linear" }] },
]);
addScalingCase("rows of auto", (scale) => [
  createSeriesShape(500 * scale, 1),
  { ...withModel("auto"), split: { test: 12 } },
]);
for (const [name, study] of Object.entries(MODELS))
  addScalingCase(`columns of ${name}`, (scale) => [createTableShape(5000, 40 * scale), study]);
for (const [name, study] of Object.entries(ROLLING_MODELS)) {
  addScalingCase(`windows of ${name}`, (scale) => [
    createSeriesShape(1000, 12),
    { ...study, ...createRollingSplit(32 * scale) },
  ]);
}
for (const [name, settings] of Object.entries(TUNED_SETTINGS)) {
  addScalingCase(`candidates of ${name}`, (scale) => [
    createTableShape(4000, 12),
    createTunedStudy(name, 5 * scale, settings),
  ]);
}

for (const [name, createWorkload] of SCALING_CASES) {
  test(`tenfold ${name}`, async ({ warmTab: tab }) => {
    const timeInPage = async (scale: number) => (await runInPage(tab, ...createWorkload(scale))).milliseconds;
    // A warm-up run: unoptimised wasm in the first timing would understate the ratio.
    await timeInPage(1);
    const [once, terminalOnce] = [await timeInPage(1), await runInTerminal(...createWorkload(1))];
    const [tenfold, terminalTenfold] = [await timeInPage(10), await runInTerminal(...createWorkload(10))];
    recordMetrics(
      { title: "Ten times the work, in the page (ms)", sortColumn: "ratio" },
      {
        case: name,
        once,
        tenfold,
        ratio: tenfold / once,
        "terminal tenfold": terminalTenfold,
        "terminal ratio": terminalTenfold / terminalOnce,
      },
    );
  });
}

/** The total duration of independent tasks, if each is assigned in order to the first idle worker. */
function computeMakespan(times: number[], workers: number): number {
  const ends: number[] = Array(workers).fill(0);
  for (const time of times) ends.push(time + (ends.sort((a, b) => b - a).pop() ?? 0));
  return Math.max(...ends);
}

const createRunner = (shape: Shape, study: Study) => (tab: Tab, workers: number) =>
  runInPage(tab, shape, study, undefined, workers);

const PARALLEL_CASES: Record<string, (tab: Tab, workers: number) => Promise<{ milliseconds: number; tasks: Task[] }>> =
  {
    "the inflation study": (tab, workers) => tab.timeExperiment(INFLATION, { device: "cpu", workers }),
    "one forest": createRunner(createTableShape(20_000, 12), withModel("forest", { trees: 200 })),
    "one boosting": createRunner(createTableShape(100_000, 20), withModel("boost", { trees: 200 })),
    "tuned boosting": createRunner(
      createTableShape(20_000, 12),
      createTunedStudy("boost", 10, { trees: 50, learn_rate: createLogRange(0.01, 0.3) }),
    ),
    "tuned networks": createRunner(
      createTableShape(5000, 12),
      createTunedStudy("mlp", 10, { ...PENALTY, hidden_units: [32] }),
    ),
    "LSTM windows": createRunner(createSeriesShape(1000, 4), {
      ...withModel("lstm", { epochs: 30 }),
      ...createRollingSplit(60),
    }),
    "logistic folds": createRunner(createTableShape(200_000, 20), { ...CLASSES, ...FOLDS }),
  };

for (const [name, run] of Object.entries(PARALLEL_CASES)) {
  test(`workers on ${name}`, async ({ browser }) => {
    const runInNewTab = async (workers: number) => {
      const tab = await Tab.open(browser);
      return run(tab, workers).finally(() => tab.close());
    };
    const [one, two] = [await runInNewTab(1), await runInNewTab(2)];
    const fits = one.tasks.filter(({ kind }) => kind === "Fit").map(({ milliseconds }) => milliseconds);
    const overheadMs = one.milliseconds - sum(fits);
    recordMetrics(
      { title: "Workers (ms). The speed-up on 16 is a bound from one worker's fits, as if none waited for another" },
      {
        case: name,
        one: one.milliseconds,
        two: two.milliseconds,
        "speed-up": one.milliseconds / two.milliseconds,
        fits: fits.length,
        "median fit": median(fits),
        "longest fit": Math.max(...fits),
        "not fitting": overheadMs,
        "on 16": one.milliseconds / (overheadMs + computeMakespan(fits, 16)),
      },
    );
  });
}

test("memory of 300,000 rows and 60 columns", async ({ tab }) => {
  const { milliseconds } = await runInPage(tab, LARGE_TABLE, LARGE_TABLE_STUDY);
  await recordMemory(tab, milliseconds);
});
