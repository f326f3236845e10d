import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { visitAllViews } from "./all-screens";
import { chooseFile, goToStep, runExperiment, test } from "./site";
import { openView, selectChoice } from "./study";

const getHeadline = (page: Page) => page.getByRole("heading", { level: 1 });
const clickButton = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).first().click();

const selectOption = (page: Page, field: string, label: string) =>
  page.getByRole("combobox", { name: field, exact: true }).selectOption({ label });
const getSection = (page: Page, title: string | RegExp) =>
  page.locator("section", { has: page.getByRole("heading", { name: title }) });

/** The credit data with a `set` column (every fourth row is a test row) and a `fold` column (five folds). */
function createCreditCsv(): string {
  const compressed = readFileSync(new URL("../crates/examples/data/credit.csv.gz", import.meta.url));
  const [names, ...loans] = gunzipSync(compressed).toString().trim().split("\n");
  return [
    `${names},set,fold`,
    ...loans.map((loan, index) => `${loan},${index % 4 ? "train" : "test"},${index % 5}`),
  ].join("\n");
}

test("a mistake in the cut-off is shown in the step that has it", async ({ page }) => {
  await chooseFile(page, "Choose a file", "credit.csv", createCreditCsv());
  await selectOption(page, "Predict", "Status");
  await goToStep(page, "Models");
  await page.getByRole("textbox", { name: "Cut-off" }).fill("2");
  await expect(page.getByRole("link", { name: "needs attention" })).toContainText("Models");
});

test("every test row's prediction is downloaded with its ID", async ({ page, site }) => {
  const loans = createCreditCsv().replace(/^/gm, (_, offset) => (offset ? `00${offset}x,` : "loan,"));
  await runExperiment(page, {
    data: { source: site.hostFile("loans.csv", loans), ids: ["loan"], drop: ["fold"] },
    target: { column: "Status" },
    split: { kind: "column", column: "set" },
    models: [{ model: "logistic" }],
  });
  await openView(page, "Predictions", "Confusion matrix");
  await selectChoice(page, "Data set", "Test set");
  await clickButton(page, "Options");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    clickButton(page, "Download these predictions"),
  ]);
  const [names, ...rows] = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\n");
  const inputLines = loans.split("\n");
  expect(names).toBe("row,loan,actual,predicted,probability_bad,probability_good");
  expect(rows.map((row) => row.split(",", 3).join())).toEqual(
    inputLines.flatMap((line, index) => (line.includes(",test,") ? [`${index},${line.split(",", 2)}`] : [])),
  );
});

// The counts are those of recipes and glm in R, on the same rows.
test("the credit study is built by clicks alone, and the cut-off moves its matrix", async ({ page }) => {
  await chooseFile(page, "Choose a file", "credit.csv", createCreditCsv());
  await selectOption(page, "Predict", "Status");
  await selectOption(page, "Positive class", "good");
  await expect(getSection(page, "Classes of Status")).toContainText('Positive class: "good"');

  await goToStep(page, "Split");
  await expect(getSection(page, "Size of each split").locator("tbody tr")).toHaveCount(6);
  await page.getByRole("checkbox", { name: "Hide the test results" }).check();

  await goToStep(page, "Recipe");
  await clickButton(page, /^Impute the mode/);
  await expect(getSection(page, "Estimates of this step")).toContainText("Imputes owner");
  await selectOption(page, "Add a step", "Drop near-zero variance");
  await expect(getSection(page, "Effect of each step")).toContainText("Drops Debt");

  await clickButton(page, /^Run/);
  await expect(getHeadline(page)).toHaveText("Logistic regression has the highest ROC AUC on the 5 resamples");
  await openView(page, "Predictions", "Confusion matrix");
  const cells = getSection(page, "Confusion matrix at a cut-off of").locator("tbody button");
  await expect(cells).toHaveText(["449", "487", "216", "2,188"]);
  await expect(page.getByRole("option", { name: "Test set" })).toHaveCount(0);

  await expect(page.locator("[data-card=confusion_matrix] td:has(button) small")).toHaveText(["TN", "FP", "FN", "TP"]);

  await clickButton(page, "Pin to compare");
  await page.getByRole("slider", { name: "Cut-off" }).fill("0.75");
  await expect(cells).toHaveText(["726", "210", "686", "1,718"]);
  await expect(getSection(page, "Pinned at a cut-off of 0.5")).toContainText("2,188");
  await expect(getSection(page, "Scores").getByRole("row", { name: "Sensitivity" })).toHaveText(/71.5%91.0%/);
  await expect(getSection(page, "ROC curve")).toContainText("Cut-off 0.75");
  await cells.nth(1).click();
  await expect(getSection(page, "210 rows: actual bad, predicted good")).toContainText("Seniority");

  await openView(page, "Runs");
  await expect(getSection(page, "Validation ROC AUC of every run").locator("tbody tr")).toHaveText([/0\.8/, /0\.8/]);
  await openView(page, "Predictions", "Confusion matrix");
  await expect(cells).toHaveText(["726", "210", "686", "1,718"]);
  await clickButton(page, "Final fit");
  await expect(getHeadline(page)).toHaveText(/on the 1,114 test rows/);
  await selectChoice(page, "Data set", "Test set");
  await expect(cells).toHaveText(["249", "69", "233", "563"]);
});

test("the cut-off survives a reload, and classifies new rows", async ({ page, site }) => {
  const rows = Array.from({ length: 80 }, (_, x) => `${x % 20}.5,${(x * 7) % 20 < x % 20 ? "yes" : "no"}`);
  await runExperiment(page, {
    data: { source: site.hostFile("answers.csv", ["x,y", ...rows].join("\n")) },
    target: { column: "y" },
    models: [{ model: "logistic" }],
  });
  await openView(page, "Predictions", "Confusion matrix");
  await page.getByRole("slider", { name: "Cut-off" }).fill("0.02");
  await openView(page, "New rows");
  await chooseFile(page, "Choose a file to predict", "new.csv", "x,balance\n5.5,123456789.12\n6.5,10.10\n");
  await expect(getSection(page, "logistic predicts 2 yes")).toContainText("123456789.12");
  await expect(page.getByText("Saved on this device")).toBeVisible();
  await page.reload();
  await openView(page, "Predictions", "Confusion matrix");
  await expect(getSection(page, "Confusion matrix at a cut-off of 0.02")).toBeVisible();
});

test("every view of the penguins draws, and the study follows a new target", async ({ page }) => {
  const checkAllViews = () =>
    visitAllViews(page, () => expect(page.locator("main .card:not(dialog, .popover)").first()).toBeVisible());
  await clickButton(page, /^Penguins/);
  await expect(getHeadline(page)).toHaveText(/the highest accuracy on the 86 test rows/);
  await checkAllViews();
  await openView(page, "Predictions", "Fitted values");
  await expect(getSection(page, "Decision regions").locator(".heatmaplayer image")).toHaveCount(1);

  await goToStep(page, "Target");
  await selectOption(page, "Predict", "body_mass_g");
  await clickButton(page, /^Run/);
  await expect(getHeadline(page)).toHaveText(/has the lowest RMSE on the 86 test rows/);
  await checkAllViews();
  await openView(page, "Predictions");
  await expect(getSection(page, "Largest residuals")).toContainText("island");
});
