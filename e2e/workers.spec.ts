import { expect, type Page } from "@playwright/test";
import { createShopCsv, type Results, runExperiment, test } from "./site";

const createNetworkStudy = (source: string, epochs = 3) => ({
  data: { source, time: "month" },
  target: { column: "sales" },
  features: [{ kind: "lag", lags: [1, 2] }],
  split: { test: 3, refit: "expanding" },
  resampling: { kind: "time_folds", v: 2 },
  models: [
    { name: "shallow", model: "mlp", epochs, activation: { values: ["tanh", "sigmoid"] }, penalty: 0.01 },
    { name: "deep", model: "mlp", epochs, hidden_units: [4, 3], dropout: 0.25 },
  ],
});

function expectClose(actual: Results, expected: Results): void {
  const networks = Object.entries(expected.models).filter(([name]) => name !== "Commonest class");
  for (const [name, { predictions, loss_curve = [] }] of networks) {
    const createCloseMatchers = (values: number[], digits: number) =>
      values.map((value) => expect.closeTo(value, digits));
    expect(loss_curve).toHaveLength(3);
    expect(actual.models[name]?.loss_curve).toEqual(createCloseMatchers(loss_curve, 5));
    expect(actual.models[name]?.predictions).toEqual(createCloseMatchers(predictions, 3));
  }
}

/** Runs `script` at the start of each worker called `name`. */
function injectWorkerScript(page: Page, name: string, script: string): Promise<unknown> {
  return page.context().route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `if (self.name === "${name}") { ${script} }\n${await response.text()}` });
  });
}

test("one worker and four give the same results", async ({ page, site, browser }) => {
  const experiment = {
    ...createNetworkStudy(site.hostFile("shop.csv", createShopCsv())),
    split: { test: 40, refit: "rolling", window: 40 },
    resampling: { kind: "rolling", window: 40 },
  };
  const lasso = { model: "linear", penalty: { range: [0.01, 1], scale: "log" } };
  const models = [...experiment.models, lasso];
  // A separate page, so that no result comes from the first page's cache.
  const otherPage = await browser.newPage();
  await otherPage.goto(site.url);
  await otherPage.waitForFunction(() => window.holdout);
  const withFourWorkers = await runExperiment(otherPage, { ...experiment, models }, { workers: 4 });
  expect(otherPage.workers()).toHaveLength(4);
  await otherPage.close();
  expect(await runExperiment(page, { ...experiment, models }, { workers: 1 })).toEqual(withFourWorkers);
});

test("a few training steps on WebGPU match the CPU's", async ({ page, site }) => {
  const experiment = createNetworkStudy(site.hostFile("shop.csv", createShopCsv(40)));
  const onCpu = await runExperiment(page, experiment, { device: "cpu" });
  const onGpu = await runExperiment(page, experiment, { device: "gpu" });
  expect([onCpu.run.device, onGpu.run.device]).toEqual(["cpu", "gpu"]);
  expectClose(onGpu, onCpu);
});

test("so do an LSTM, classes, small batches, and layers wider than a kernel's tile", async ({ page, site }) => {
  const series = createNetworkStudy(site.hostFile("shop.csv", createShopCsv(90)));
  const common = { epochs: 3, activation: "elu" };
  const models = [
    { name: "wide", model: "mlp", ...common, hidden_units: [70, 35], optimizer: "sgd", batch_size: 67 },
    { name: "bag", model: "mlp", ...common, bag: 2, validation: 0.2 },
    { name: "memory", model: "lstm", epochs: 3, units: [3], steps: 2 },
  ];
  const growth = { transform: "diff", from: "sales", name: "growth" };
  const direction = { derive: [growth], target: { column: "growth", as: "sign" }, models: models.slice(0, 1) };
  for (const parts of [{ models }, direction]) {
    const experiment = { ...series, split: { test: 3 }, resampling: undefined, ...parts };
    const onGpu = await runExperiment(page, experiment, { device: "gpu" });
    expect(onGpu.run.device).toBe("gpu");
    expectClose(onGpu, await runExperiment(page, experiment, { device: "cpu" }));
  }
});

test("without WebGPU the networks train on the CPU, and the results say so", async ({ page, site }) => {
  await page.evaluate(() => Reflect.deleteProperty(Navigator.prototype, "gpu"));
  const results = await runExperiment(page, createNetworkStudy(site.hostFile("shop.csv", createShopCsv(40))), {
    device: "gpu",
  });
  expect(results.run.device).toBe("cpu");
  expect(results.notes).toContain(
    "No GPU could be used (this browser has no WebGPU), so the networks trained on the CPU.",
  );
});

test("when the GPU is lost in mid-run, the run goes on on the CPU and says so", async ({ page, site }) => {
  await injectWorkerScript(
    page,
    "gpu-worker",
    `let left = 40;
     const create = GPUDevice.prototype.createBindGroup;
     GPUDevice.prototype.createBindGroup = function (layout) {
       if (--left === 0) this.destroy();
       return create.call(this, layout);
     };`,
  );
  const experiment = createNetworkStudy(site.hostFile("shop.csv", createShopCsv(40)));
  const results = await runExperiment(page, experiment, { device: "gpu" });
  expect(results.run.device).toBe("cpu");
  expect(results.notes.join()).toContain("The GPU was lost during the run");
  expectClose(results, await runExperiment(page, experiment, { device: "cpu" }));
});

test("a worker that dies is replaced, and its task is done again", async ({ page, site }) => {
  const experiment = createNetworkStudy(site.hostFile("shop.csv", createShopCsv(40)));
  await expect.poll(() => page.workers().length).toBeGreaterThan(0);
  await runExperiment(page, { ...experiment, models: [{ model: "naive" }] });
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      self.onmessage = () => reportError(new Error("out of memory"));
    });
  }
  const results = await runExperiment(page, experiment);
  expect(results.models.deep?.predictions).toHaveLength(3);
});

test("Stop ends workers in the middle of a fit, and keeps what has finished", async ({ page, site }) => {
  const longRunningModel = { name: "endless", model: "mlp", epochs: 100_000, hidden_units: [512, 512] };
  const experiment = {
    ...createNetworkStudy(site.hostFile("shop.csv", createShopCsv())),
    models: [{ model: "naive" }, longRunningModel],
  };
  const stopped = expect(runExperiment(page, experiment, { device: "cpu", workers: 1 })).rejects.toThrow(
    "The run was stopped.",
  );
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("1 of 2 models has finished");
  const ended = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.on("close", resolve))));
  await page.getByRole("button", { name: "Stop" }).click();
  await Promise.all([stopped, ended]);
  await expect(page.getByRole("status")).toContainText("The run was stopped");
  await expect(page.getByRole("row", { name: /endless/ })).toContainText("not finished");
});

test("a second run on the same file is of the experiment that it is given", async ({ page, site }) => {
  const source = site.hostFile("shop.csv", createShopCsv());
  await runExperiment(page, createNetworkStudy(source));
  const table = { data: { source, drop: ["month"] }, target: { column: "sales" }, models: [{ model: "mean" }] };
  expect(Object.keys((await runExperiment(page, table)).models)).toEqual(["mean"]);
});
