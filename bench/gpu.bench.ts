import { hostUniqueFile, test } from "./harness";
import { createCsv, type Shape } from "./inputs";
import { recordMetrics } from "./metrics";
import { createExperiment, INFLATION, withModel } from "./studies";
import { Tab } from "./tab";

const DAYS: Shape = { kind: "series", rowCount: 150, featureCount: 3 };
const COUNTERS = ["dispatches", "submissions", "writes", "bytes in", "reads", "bytes out"];
const NETWORKS: Record<string, [string, object]> = {
  "one layer": ["mlp", { hidden_units: [8] }],
  "two layers with dropout": ["mlp", { hidden_units: [8, 4], dropout: 0.2 }],
  "one layer with validation": ["mlp", { hidden_units: [8], validation: 0.2 }],
  "an LSTM of six steps": ["lstm", { units: [8] }],
};

// The four refits train as one stack with one step per epoch, so the difference of two runs is the cost of the steps.
for (const [name, [kind, settings]] of Object.entries(NETWORKS)) {
  test(`calls of ${name}`, async ({ tab }) => {
    const readTotalsAfter = async (epochs: number) => {
      const study = { ...withModel(kind, { ...settings, epochs }), split: { test: 4, refit: "rolling", window: 100 } };
      const experiment = createExperiment(DAYS, hostUniqueFile(tab, createCsv(DAYS)), study);
      const { device } = await tab.timeExperiment(experiment, { device: "gpu" });
      test.skip(device !== "gpu", "This browser has no WebGPU.");
      await tab.waitUntilIdle();
      return (await tab.getWorkerCounters("gpu-worker"))[0] ?? {};
    };
    // The first run compiles and tunes the kernels.
    const totals = [await readTotalsAfter(4), await readTotalsAfter(4), await readTotalsAfter(12)];
    const perStep = COUNTERS.map((counter) => {
      const [first = 0, short = 0, long = 0] = totals.map((counters) => counters[counter]);
      return [counter, (long - short - (short - first)) / (12 - 4)];
    });
    recordMetrics(
      { title: "WebGPU calls for each training step of a stack of four networks" },
      { case: name, ...Object.fromEntries(perStep), "pipelines in all": totals[2]?.pipelines },
    );
  });
}

const networks = { ...INFLATION, models: INFLATION.models.filter((spec) => spec.model === "mlp"), compare: {} };
const STUDIES = {
  "a single small network": { ...networks, models: [{ model: "mlp" }], split: { test: 48 }, resampling: undefined },
  "the inflation study's networks, Quick": networks,
  "the inflation study's networks, Full": { ...networks, resampling: { kind: "rolling", window: 360 } },
};

for (const [name, study] of Object.entries(STUDIES)) {
  test(`devices on ${name}`, async ({ tab, browser }) => {
    const hasHardwareGpu = await tab.page.evaluate(async () => {
      const adapter = await Reflect.get(navigator, "gpu")?.requestAdapter();
      return adapter?.info.isFallbackAdapter === false;
    });
    test.skip(!hasHardwareGpu, "There is no real GPU.");
    test.setTimeout(0);
    const runInNewTab = async (device: "cpu" | "gpu" | "auto") => {
      const newTab = await Tab.open(browser);
      return newTab.timeExperiment(study, { device, workers: 2 }).finally(() => newTab.close());
    };
    const [cpu, gpu, auto] = [await runInNewTab("cpu"), await runInNewTab("gpu"), await runInNewTab("auto")];
    recordMetrics(
      { title: "Devices, with two CPU workers (ms)" },
      {
        case: name,
        cpu: cpu.milliseconds,
        gpu: gpu.milliseconds,
        "speed-up": gpu.device === "gpu" ? cpu.milliseconds / gpu.milliseconds : "the GPU failed",
        auto: auto.milliseconds,
        "auto took": auto.device,
      },
    );
  });
}
