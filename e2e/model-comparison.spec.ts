import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, openView, selectChoice } from "./study";

const createThreeModelStudy = (source: string) => ({
  ...createStudy(source),
  models: [...createStudy(source).models, { name: "Mean", model: "mean" }],
});
const getRow = (page: Page, title: string | RegExp, name: string) =>
  getCard(page, title)
    .locator("tbody tr")
    .filter({ has: page.locator("td:first-child", { hasText: name }) });

/** The data on which the Rust tests compare the significance tests with scipy and statsmodels. */
function createForecastsCsv(): string {
  const rows = Array.from({ length: 120 }, (_, month) => {
    const generateNoise = (salt: number) => Math.sin((month + 1) ** 2 * salt);
    const date = new Date(Date.UTC(2000, month, 1)).toISOString().slice(0, 10);
    const staff = 0.3 * generateNoise(0.7) + 0.5 * generateNoise(2.3);
    const survey = 0.1 * generateNoise(1.9) + 0.6 * generateNoise(3.7);
    return [
      date,
      staff,
      generateNoise(0.7) + generateNoise(1.9),
      survey,
      0.2 * generateNoise(0.7) + 0.2 * generateNoise(1.9) + 0.7 * generateNoise(4.3),
    ].join(",");
  });
  return ["month,Staff,Actual,Survey,Market", ...rows].join("\n");
}

test("a cell of the matrix opens its pair, and follows the switches", async ({ page, site }) => {
  await runExperiment(page, createThreeModelStudy(site.hostFile("shop.csv", createShopCsv())));
  await expect(getRow(page, "Scores", "OLS").locator("td").last()).toHaveText("✓ yes");
  await expect(getRow(page, "Scores", "Walk").locator("td").last()).toHaveText("no");
  await openView(page, "Significance");
  const cell = getRow(page, "All pairs", "Walk").getByRole("button").first();
  await cell.click();
  await expect(cell).toHaveAttribute("aria-pressed", "true");
  const pair = getCard(page, "Walk against OLS");
  await expect(pair).toContainText("Walk is significantly worse than OLS");
  await expect(getCard(page, /^Loss differential/)).toContainText("The loss of Walk minus that of OLS");
  await expect(getCard(page, "Cumulative loss differential").locator(".js-line")).toHaveCount(1);
  await selectChoice(page, "Significance level", "1% level");
  await expect(pair).toContainText("at the 1% level");
  await selectChoice(page, "Loss", "Absolute error");
  await expect(pair).toContainText("the mean absolute error was");
  await selectChoice(page, "Alternative hypothesis", "One-sided: better");
  await expect(pair).toContainText("Walk did no better than OLS");
  await selectChoice(page, "Compared with", "Walk");
  await expect(getCard(page, "OLS against Walk")).toContainText("OLS is significantly better than Walk");
});

test("a period is brushed on a chart, or set by keyboard, and is marked", async ({ page, site }) => {
  await runExperiment(page, createThreeModelStudy(site.hostFile("shop.csv", createShopCsv())));
  const score = getRow(page, /^Scores/, "OLS").locator("td:nth-child(2)");
  const fullPeriodScore = await score.innerText();
  const plot = getCard(page, "Forecast and actual").locator(".nsewdrag");
  await plot.scrollIntoViewIfNeeded();
  const box = await plot.boundingBox();
  if (!box) throw new Error("The chart is not drawn.");
  await page.mouse.move(box.x + 0.28 * box.width, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + 0.73 * box.width, box.y + box.height / 2, { steps: 4 });
  await page.mouse.up();
  await expect(page.getByRole("heading", { name: /^Scores/ })).toHaveText(
    /^Scores on the test set, .* · Jul 2018 to Jun 2019, chosen after seeing the results$/,
  );
  await expect(score).not.toHaveText(fullPeriodScore);
  await expect(getCard(page, "Forecast and actual").locator(".shapelayer path")).toHaveCount(1);
  await expect(getHeadline(page)).toHaveText(/on the last 24 months/);

  await openView(page, "Significance");
  await page.getByRole("slider", { name: "Period from" }).press("ArrowLeft");
  await page.getByRole("slider", { name: "Period to" }).press("End");
  await expect(getCard(page, /^OLS against .* Jun 2018 to Dec 2019, chosen after seeing the results/)).toContainText(
    "Over 19 months",
  );
  await openView(page, "Overview");
  await page.getByRole("button", { name: "Use the whole test set" }).click();
  await expect(score).toHaveText(fullPeriodScore);
});

test("an uploaded file of forecasts is compared from Home", async ({ page }) => {
  await chooseFile(page, "Compare forecasts", "one.csv", "month,Actual\n2020-01-01,4\n2020-02-01,2\n");
  await expect(page.getByRole("alert")).toContainText("a numeric column for each forecast");
  await chooseFile(page, "Compare forecasts", "forecasts.csv", createForecastsCsv());
  await expect(getHeadline(page)).toHaveText("Market has the lowest RMSE on the 120 months");

  await page.getByRole("combobox", { name: "Baseline" }).selectOption("Survey");
  await expect(getHeadline(page)).toContainText("and significantly beats Survey");
  await openView(page, "Significance");
  await expect(getRow(page, "Relative errors", "Staff")).toContainText(/0\.888\s*0\.890\s*0\.211/);
  await page.getByRole("combobox", { name: "Actual values" }).selectOption("Market");
  await expect(getRow(page, "All pairs", "Actual")).toBeVisible();
  await goToStep(page, "Split");
  await page.getByRole("button", { name: "Test fit 1 of 1" }).click();
  await expect(getCard(page, "Test fit 1 of 1")).toContainText("Training set: no rows");
});

test("unclear actual values are asked for, and a late forecast shortens no other", async ({ page }) => {
  const rows = Array.from({ length: 36 }, (_, index) => {
    const month = `${2020 + Math.floor(index / 12)}-${String((index % 12) + 1).padStart(2, "0")}-01`;
    const actual = (index * index) % 7;
    return [month, 1, actual + 1, index % 4, index < 30 ? "" : actual + 0.5, actual].join();
  });
  const csv = ["month,horizon,staff,market,survey,inflation", ...rows].join("\n");
  await chooseFile(page, "Compare forecasts", "late.csv", csv);
  const choices = page.getByRole("dialog").locator(".answers button");
  await expect(choices).toHaveText(["staff", "market", "survey", "inflation"]);
  await choices.last().click();
  await expect(getHeadline(page)).toHaveText("staff has the lowest RMSE on the 36 months");
  await page.getByRole("button", { name: "Compare all on 6 common rows" }).click();
  await expect(getHeadline(page)).toHaveText("survey has the lowest RMSE on the 6 months");
  await page.getByRole("button", { name: "Leave out incomplete forecasts" }).click();
  await expect(getHeadline(page)).toHaveText(/on the 36 months/);
});

test("a single model of a plain table gets its intervals when they are looked at", async ({ page, site }) => {
  const data = { source: site.hostFile("shop.csv", createShopCsv()), drop: ["month"] };
  await runExperiment(page, { data, target: { column: "sales" }, models: [{ model: "linear" }] });
  await openView(page, "Significance");
  await expect(getRow(page, "Test scores, with 95% confidence intervals", "linear")).toContainText(
    /\d \(\d.* to \d.*\)/,
  );
});
