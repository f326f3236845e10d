import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { createShopCsv, goToStep, type Results, runExperiment, test } from "./site";
import { createStudy, getCard, getRunButton, openView } from "./study";

interface Reference {
  file: string;
  studies: { experiment: { data: object }; expected: Results["models"] }[];
}

for (const device of ["cpu", "gpu"] as const) {
  test(`a few steps of each layer, loss and optimizer match PyTorch on the ${device}`, async ({ page, site }) => {
    const text = await readFile("crates/integration-tests/tests/forecasting/pytorch.json", "utf8");
    const { file, studies }: Reference = JSON.parse(text);
    const createCloseMatchers = (values: number[] = []) => values.map((value) => expect.closeTo(value, 4));
    for (const { experiment, expected } of studies) {
      const data = { ...experiment.data, source: site.hostFile("waves.csv", file) };
      const actual = await runExperiment(page, { ...experiment, data }, { device });
      expect(actual.run.device).toBe(device);
      for (const [name, { loss_curve, predictions }] of Object.entries(expected)) {
        expect(actual.models[name], name).toMatchObject({
          loss_curve: createCloseMatchers(loss_curve),
          predictions: createCloseMatchers(predictions),
        });
      }
    }
  });
}

test("the layers are edited, and the curve grows while the network trains", async ({ page, site }) => {
  const net = { name: "Net", model: "mlp", validation: 0.2, batch_size: 4, epochs: 2 };
  await runExperiment(
    page,
    { ...createStudy(site.hostFile("shop.csv", createShopCsv())), models: [net] },
    { device: "cpu" },
  );
  await goToStep(page, "Models");
  await page.getByRole("button", { name: /^Net/ }).click();
  await expect(getCard(page, /Layer 1: .* of its ReLU units are inactive/)).toBeVisible();

  const getLayer = (number: number) => page.getByRole("group", { name: `Layer ${number}` });
  for (const _ of [2, 3]) await page.getByRole("button", { name: "Add a layer" }).click();
  await getLayer(2).getByRole("textbox", { name: "Hidden units" }).fill("64");
  await getLayer(2).getByRole("combobox", { name: "Activation" }).selectOption("ELU");
  await getLayer(3).getByRole("textbox", { name: "Dropout" }).fill("0.25");
  await page.getByRole("button", { name: "Remove layer 1" }).click();
  await expect(getCard(page, "Shapes and parameters").locator("tbody tr")).toHaveText([
    /Input\s*4/,
    /Layer 1\s*ELU\s*64\s*320/,
    /Layer 2\s*ReLU\s*8\s*25(\.0)?%\s*520/,
    /Output\s*linear\s*1\s*9/,
  ]);
  await expect(getCard(page, "Net has 849 parameters")).toBeVisible();

  await page.getByRole("textbox", { name: "Epochs", exact: true }).fill("100000");
  await page.keyboard.press("Tab");
  await getRunButton(page).click();
  await expect(page.getByRole("main")).toContainText("Networks train on the CPU, because it was selected.");
  await openView(page, "Training");
  const curves = getCard(page, "Loss curves");
  await expect(curves.locator(".annotation-text")).toHaveText([/^Net/, /^Net/]);
  const getLastDrawnEpoch = () =>
    curves.locator(".js-plotly-plot").evaluate((plot) => Reflect.get(plot, "data")[0].x.at(-1) as number);
  await expect.poll(getLastDrawnEpoch).toBeGreaterThan(Math.max(2, await getLastDrawnEpoch()));
  await expect(curves).toContainText("Net has reached epoch");
  await page.getByRole("button", { name: "Stop" }).click();
});
