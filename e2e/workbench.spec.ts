import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, selectChoice } from "./study";

test("the inflation study runs from Home to its results by clicks alone", async ({ page, site }) => {
  const requests: string[] = [];
  page.context().on("request", (request) => requests.push(request.url()));
  await page.getByRole("button", { name: "US inflation" }).click();
  await expect(page.getByText(/about .* left/)).toBeVisible();
  await expect(getHeadline(page)).toHaveText(/has the lowest RMSE on the last 48 months/, { timeout: 100_000 });

  const names = getCard(page, "Scores").locator("tbody td:first-child");
  await expect(names).toHaveCount(10);
  await page.getByRole("button", { name: "Model", exact: true }).click();
  await expect(names.first()).toContainText("AR(1)");
  await expect(getCard(page, "Forecast and actual").locator(".annotation-text")).toHaveCount(4);
  await expect(getCard(page, "Directional accuracy")).toContainText("Mean forecast");
  await expect(page.locator(".modebar-btn")).toHaveCount(0);

  await openView(page, "Significance");
  const tests = getCard(page, "Tests against the baselines").locator("tbody");
  for (const [label, option] of Object.entries({ "Alternative hypothesis": "Two-sided", Loss: "Absolute error" })) {
    const before = await tests.innerText();
    await selectChoice(page, label, option);
    await expect(tests).not.toHaveText(before, { useInnerText: true });
  }
  await openView(page, "Tuning");
  await selectChoice(page, "Model", "One-layer network");
  await selectChoice(page, "Metric", "MAE");
  await expect(getCard(page, "MAE by activation")).toContainText("sigmoid");
  await openView(page, "Training");
  await expect(getCard(page, "Loss curves").locator(".annotation-text")).toHaveCount(2);
  await openView(page, "Notes");
  await expect(page.getByRole("main")).toContainText("Oct 2025, Nov 2025 and Dec 2025");

  await goToStep(page, "Split");
  await page.getByRole("button", { name: "Test fit 1 of 48" }).click();
  await expect(getCard(page, "Test fit 1 of 48")).toContainText("Training set: 360 rows");
  await goToStep(page, "Recipe");
  await expect(getCard(page, "Preprocessed data")).toContainText("lag1_pc1");
  expect(requests.filter((url) => !url.startsWith(site.url))).toEqual([]);
});

test("one thing is changed in a form, the runs are compared, and the first is restored", async ({ page, site }) => {
  await runExperiment(page, createStudy(site.hostFile("shop.csv", createShopCsv())));
  await expect(getHeadline(page)).toHaveText(
    "OLS has the lowest RMSE on the last 24 months, and significantly beats Walk",
  );
  await expect(getCard(page, "Diebold-Mariano p-values")).toContainText("< 0.001 (< 0.001)");

  await goToStep(page, "Models");
  await page.getByRole("button", { name: /^OLS/ }).click();
  await page.getByRole("group", { name: "Penalty" }).getByRole("switch").check();
  await expect(getCard(page, "OLS: 10 candidates")).toBeVisible();
  await page.getByLabel("Add a model").selectOption("Neural network");
  await page.getByRole("button", { name: "Tune the depth" }).click();
  await goToStep(page, "Results");
  await expect(page.getByRole("status")).toContainText("from before your edits");

  await getRunButton(page).click();
  await openView(page, "Runs (2)");
  await expect(getCard(page, "What changed")).toContainText(
    "OLS, penalty: 0 → 0.0001 to 1 (log) · Added Neural network",
  );
  await expect(getCard(page, "Test RMSE of every run").locator("tbody tr")).toHaveCount(2);
  await page.getByRole("button", { name: "Restore run 1" }).click();
  await openView(page, "Overview");
  await expect(getCard(page, "Scores").locator("tbody tr")).toHaveCount(2);
  await expect(page.getByRole("status")).toHaveCount(0);
});

test("a mistake is shown at its field, stops the run, and can be undone", async ({ page, site }) => {
  await runExperiment(page, createStudy(site.hostFile("shop.csv", createShopCsv())));
  await goToStep(page, "Split");
  const field = page.getByRole("group", { name: "Hold out the last" });
  await field.getByRole("textbox").fill("500");
  await expect(field.getByRole("alert")).toHaveText(/Holding out 500 of 118 usable rows leaves 0 for training/);
  await goToStep(page, "Models");
  await getRunButton(page).click();
  await expect(getHeadline(page)).toHaveText("Split and resampling");
  await page.getByRole("button", { name: "More", exact: true }).click();
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(field.getByRole("textbox")).toHaveValue("24");
  await expect(field.getByRole("alert")).toHaveCount(0);
});

test("an experiment file asks for its data by name, keeps names as text, and is saved whole", async ({ page }) => {
  const column = "<img src=x onerror=alert(1)>";
  const experiment = { version: 1, ...createStudy("shop.csv"), target: { column } };
  await chooseFile(page, "Open an experiment", "shop.holdout.json", JSON.stringify({ ...experiment, sed: 1 }));
  await expect(page.getByText('sed: There is no key "sed". Did you mean "seed"?')).toBeVisible();
  await page.getByRole("button", { name: "Remove it" }).click();
  await expect(page.getByText('This experiment reads the file "shop.csv"')).toBeVisible();
  await chooseFile(page, "Choose a file", "shop.csv", createShopCsv(120, column));
  await expect(page.getByRole("alert")).toHaveCount(0);
  await getRunButton(page).click();
  await expect(getCard(page, "Forecast and actual").locator(".ytitle")).toHaveText(column);
  await expect(page.locator("main img")).toHaveCount(0);

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: "The experiment" }).click();
  expect(JSON.parse(await readFile(await (await download).path(), "utf8"))).toEqual(experiment);
});

test("bad input gets one plain message", async ({ page, site }) => {
  await chooseFile(page, "Open an experiment", "broken.json", '{\n"data": }');
  await expect(page.getByRole("alert")).toContainText(/not valid JSON.*line 2/);
  const source = site.hostFile("shop.csv", createShopCsv());
  await expect(runExperiment(page, { ...createStudy(source), target: { column: "sale" } })).rejects.toThrow(
    'target.column: There is no numeric column "sale". Did you mean "sales"?',
  );
  await expect(runExperiment(page, createStudy(`${source}.absent`))).rejects.toThrow(
    "data.source: The server responded with status 404",
  );
});
