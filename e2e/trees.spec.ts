import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, selectChoice } from "./study";

const selectOption = (page: Page, field: string, label: string) =>
  page.getByRole("combobox", { name: field, exact: true }).selectOption({ label });

const readPenguins = () =>
  gunzipSync(readFileSync(new URL("../crates/examples/data/penguins.csv.gz", import.meta.url)));

test("a boosted model is tuned by clicks alone, and stepped through", async ({ page }) => {
  await chooseFile(page, "Choose a file", "penguins.csv", readPenguins());
  await selectOption(page, "Predict", "body_mass_g");
  await goToStep(page, "Models");
  await selectOption(page, "Add a model", "Boosted trees");
  for (const name of ["Trees", "Learning rate", "Maximum depth"]) {
    await page.getByRole("group", { name, exact: true }).getByRole("switch", { name: "Tune" }).check();
  }
  await getRunButton(page).click();
  await expect(getHeadline(page)).toHaveText(/has the lowest RMSE/);
  await openView(page, "Tuning");
  await selectChoice(page, "Model", "Boosted trees");
  await expect(getCard(page, /by learning rate/).first()).toBeVisible();

  await openView(page, "Explain", "Trees");
  const residuals = page.getByRole("heading", { name: /the training RMSE is/ });
  const readTrainingError = async () => Number(/RMSE is ([\d.]+)/.exec(await residuals.innerText())?.[1]);
  await expect(residuals).toContainText("After 1 tree,");
  const firstError = await readTrainingError();
  await page.getByRole("button", { name: "Next tree" }).click();
  await expect(getCard(page, "Contribution of tree 2")).toContainText("All rows");
  await page.getByRole("slider", { name: "Number of trees" }).press("End");
  await expect.poll(readTrainingError).toBeLessThan(firstError / 2);
  await expect(getCard(page, "Learning curve").locator(".annotation-text")).toHaveText(["Training", "Test"]);
});

test("a tree can be read, and a forest has its out-of-bag score", async ({ page, site }) => {
  await runExperiment(page, {
    data: { source: site.hostFile("penguins.csv", readPenguins().toString()) },
    target: { column: "species" },
    models: [{ model: "tree" }, { model: "forest", trees: 100 }],
    metrics: ["accuracy"],
  });
  await openView(page, "Explain", "Trees");
  await page.getByRole("button", { name: "tree", exact: true }).click();
  const leaves = getCard(page, /splits first on flipper_length_mm/).locator(".leaf");
  for (const species of ["Adelie", "Chinstrap", "Gentoo"]) {
    await expect(leaves.filter({ hasText: species }).first()).toBeVisible();
  }
  await page.getByRole("button", { name: "forest", exact: true }).click();
  await expect(getCard(page, /out-of-bag accuracy is 9\d/)).toBeVisible();
  await expect(getCard(page, /gains the most from/)).toContainText("bill_length_mm");
});

test("a forest that is cut into tasks gives the same numbers on any number of workers", async ({ page, site }) => {
  const models = [{ model: "forest", trees: 2000 }, { model: "mean" }];
  const experiment = { ...createStudy(site.hostFile("shop.csv", createShopCsv(600))), models };
  const withOneWorker = await runExperiment(page, experiment, { workers: 1 });
  await page.goto(site.url);
  await page.waitForFunction(() => window.holdout);
  const withThreeWorkers = await runExperiment(page, experiment, { workers: 3 });
  expect(withThreeWorkers.models.forest).toEqual(withOneWorker.models.forest);
  expect(withOneWorker.models.forest?.test.rmse).toBeLessThan((withOneWorker.models.mean?.test.rmse ?? 0) / 3);
});
