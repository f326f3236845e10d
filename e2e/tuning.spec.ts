import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { openView } from "./study";

const getHeadline = (page: Page) => page.getByRole("heading", { level: 1 });
const clickButton = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).first().click();

const selectOption = (page: Page, field: string, label: string) =>
  page.getByRole("combobox", { name: field, exact: true }).selectOption({ label });
const getSection = (page: Page, title: string | RegExp) =>
  page.locator("section", { has: page.getByRole("heading", { name: title }) });
const enableTuning = (page: Page, field: string) =>
  page.getByRole("group", { name: field, exact: true }).getByRole("switch").check();

/** Synthetic rows in which `y` is sinusoidal in `a` and linear in `b`. */
function createNonlinearCsv(rowCount = 300): string {
  const formatRow = (_: unknown, i: number) => {
    const [a, b] = [3 * Math.sin(i * i * 0.7), Math.cos(i * 1.3)];
    return [a, b, Math.sin(2 * a) + b + 0.5 * Math.sin(i * i * 1.9)].map((value) => value.toFixed(3)).join(",");
  };
  return ["a,b,y", ...Array.from({ length: rowCount }, formatRow)].join("\n");
}

test("a Bayesian search is set up by clicks, stepped through, and overruled by hand", async ({ page }) => {
  await chooseFile(page, "Choose a file", "bends.csv", createNonlinearCsv());
  await selectOption(page, "Predict", "y");
  await goToStep(page, "Models");
  await page.getByLabel("Add a model").selectOption("Nearest neighbours");
  await page.getByRole("group", { name: "Neighbours" }).getByLabel("Kind of range").selectOption("Log range");
  await enableTuning(page, "Weights");
  await clickButton(page, "Grid types");
  await expect(getSection(page, /^(Regular grid|Random|Space-filling): \d+ candidates/)).toHaveCount(3);
  await clickButton(page, "One grid");
  await selectOption(page, "Search", "Bayesian search");
  await page.getByRole("textbox", { name: "Iterations", exact: true }).fill("6");
  await expect(getSection(page, "5 candidates initially, and up to 6 more")).toContainText("up to 111 fits");

  await clickButton(page, /^Run/);
  await expect(getHeadline(page)).toHaveText(/^Nearest neighbours has the lowest RMSE/);
  await openView(page, "Tuning", "Search");
  await expect(getSection(page, "before iteration 6").locator(".heatmaplayer image")).toHaveCount(1);
  await clickButton(page, "Previous iteration");
  await clickButton(page, "Options");
  await selectOption(page, "Second parameter", "None");
  await page.keyboard.press("Escape");
  await expect(getSection(page, "before iteration 5")).toContainText("95% band");
  await expect(getSection(page, "RMSE by iteration")).toContainText("Best so far");

  await openView(page, "Tuning");
  await expect(getSection(page, "All candidates").locator("tbody tr")).toHaveCount(11);
  await page.getByRole("combobox", { name: "Select" }).selectOption("1");
  await expect(getSection(page, /^Selected: neighbours 1;/)).toContainText("number 1 was selected manually");

  await goToStep(page, "Models");
  await clickButton(page, /^Nearest neighbours/);
  await page.getByRole("group", { name: "Neighbours" }).getByLabel("Kind of range").selectOption("List");
  const values = page.getByRole("textbox", { name: "Values to try" });
  await values.fill("1,500");
  await expect(page.getByRole("alert")).toContainText("is ambiguous");
  await values.fill("5; 20; 1,000");
  await values.blur();
  await expect(values).toHaveValue("5, 20, 1000");
  await values.fill("5, 20");
  await selectOption(page, "Search", "Regular grid");
  await clickButton(page, /^Run/);
  await openView(page, "Tuning");
  await expect(getSection(page, /^Selected: neighbours 1;/)).toContainText(
    "Of 5 candidates, number 5 was selected manually",
  );
  await goToStep(page, "Models");
  await clickButton(page, /^Nearest neighbours/);
  const kept = page.getByRole("group", { name: "Candidate to keep" });
  await kept.getByRole("button", { name: "Clear" }).click();
  await expect(kept.getByRole("textbox")).toHaveValue("");
});

test("a race shows who fell, and is the same with any number of workers", async ({ page, site }) => {
  const penalty = { range: [0.001, 30], scale: "log" };
  const experiment = {
    data: { source: site.hostFile("shop.csv", createShopCsv(200)), time: "month" },
    target: { column: "sales" },
    features: [{ kind: "lag", columns: "all", lags: [1, 2, 3] }],
    resampling: { kind: "rolling", window: 60 },
    models: [{ name: "Lasso", model: "linear", penalty, search: { kind: "race" } }],
  };
  const withOneWorker = await runExperiment(page, experiment, { workers: 1 });
  await page.goto(site.url);
  await page.waitForFunction(() => window.holdout);
  expect(await runExperiment(page, experiment, { workers: 3 })).toEqual(withOneWorker);
  await openView(page, "Tuning", "Search");
  await expect(getSection(page, "Scores during the race")).toContainText("Eliminated");
  await expect(getSection(page, "All candidates")).toContainText("eliminated after 30 validation windows");
  await openView(page, "Tuning");
  await expect(getSection(page, "Observed against predicted")).toContainText("validation sets");
});

test("a stopped search shows what it found, and goes on", async ({ page, site }) => {
  const search = { kind: "anneal", iter: 500 };
  // So many epochs that the search cannot end by itself before it is stopped.
  const model = { name: "Net", model: "mlp", epochs: 3000, penalty: { range: [0.0001, 1], scale: "log" }, search };
  const experiment = {
    data: { source: site.hostFile("bends.csv", createNonlinearCsv()) },
    target: { column: "y" },
    models: [model],
  };
  const running = runExperiment(page, experiment).catch(String);
  await openView(page, "Tuning", "Search");
  await expect(page.getByRole("main")).toContainText(/has run \d+ iterations so far/);
  await clickButton(page, /^Stop/);
  expect(await running).toContain("stopped");
  await expect(getHeadline(page)).toHaveText("The run was stopped before Net finished");
  const readIterationCount = async () =>
    Number(/has run (\d+)/.exec(await page.getByRole("main").innerText())?.[1] ?? 0);
  const countAtStop = await readIterationCount();
  await openView(page, "Tuning");
  await expect(getSection(page, /^Best so far/)).toContainText("has not finished");
  await openView(page, "Tuning", "Search");
  await clickButton(page, /^Run/);
  await expect.poll(readIterationCount).toBeGreaterThan(countAtStop);
  await clickButton(page, /^Stop/);
});
