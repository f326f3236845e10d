import { expect } from "@playwright/test";
import { createShopCsv, runExperiment, test } from "./site";
import { createStudy, getCard, openView } from "./study";

const SETTINGS = { epochs: 2, embedding_size: 4, attention_layers: 1, optimizer: "sgd" };
const models = [
  { name: "SAINT", model: "saint", ...SETTINGS, context_rows: 4 },
  { name: "AutoInt", model: "autoint", ...SETTINGS },
];

test("SAINT and AutoInt train in the page, and show their attention between features", async ({ page, site }) => {
  const experiment = { ...createStudy(site.hostFile("shop.csv", createShopCsv(60))), models };
  const results = await runExperiment(page, experiment, { device: "cpu" });
  for (const { name } of models) expect(results.models[name]?.predictions, name).toHaveLength(24);
  await openView(page, "Training");
  await expect(getCard(page, "Loss curves")).toContainText("kept the weights of epoch");
  const card = getCard(page, "Attention between features");
  await expect(card).toContainText("receives the most attention");
  await expect(card.locator(".ytick", { hasText: "visits_lag1" })).toBeVisible();
});

test("SAINT and AutoInt train on WebGPU as they do on the CPU", async ({ page, site }) => {
  // The adapter is emulated in software, and compiles each of burn's kernels.
  test.slow();
  const experiment = { ...createStudy(site.hostFile("shop.csv", createShopCsv(40))), split: { test: 3 }, models };
  const onCpu = await runExperiment(page, experiment, { device: "cpu" });
  const onGpu = await runExperiment(page, experiment, { device: "gpu" });
  expect(onGpu.run.device).toBe("gpu");
  for (const { name } of models) {
    const expected = onCpu.models[name]?.predictions.map((value) => expect.closeTo(value, 2));
    expect(onGpu.models[name]?.predictions, name).toEqual(expected);
  }
});
