import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, selectChoice } from "./study";

/** Synthetic weekday closing prices with GARCH(1, 1) volatility. */
function createPricesCsv(dayCount: number): string {
  const rows = ["Date,Close"];
  let [price, variance, seed] = [100, 1e-4, 7];
  const drawUniform = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  for (let day = 0; rows.length <= dayCount; day++) {
    const date = new Date(Date.UTC(2018, 0, 1 + day));
    if (date.getUTCDay() % 6 === 0) continue;
    const change = Math.sqrt(-2 * variance * Math.log(drawUniform())) * Math.cos(2 * Math.PI * drawUniform());
    [price, variance] = [price * (1 + change), 3e-6 + 0.12 * change ** 2 + 0.85 * variance];
    rows.push(`${date.toISOString().slice(0, 10)},${price.toFixed(3)}`);
  }
  return rows.join("\n");
}

const clickGroupButton = (page: Page, group: string, name: string) =>
  page.getByRole("group", { name: group, exact: true }).getByRole("button", { name, exact: true }).click();

test("a file of prices becomes a volatility study by clicks", async ({ page }) => {
  await chooseFile(page, "Choose a file", "prices.csv", createPricesCsv(1200));
  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await goToStep(page, "Target");
  await clickGroupButton(page, "Ready-made targets", "Volatility");
  await expect(getCard(page, "3 features")).toContainText("return_sd5, return_sd21 and return_sd63");
  await expect(page.getByRole("textbox", { name: "Multiply by" })).toHaveValue(/^1587\.45/);
  await clickGroupButton(page, "Ready-made sets", "Momentum");
  await expect(getCard(page, "6 features")).toContainText("return_sum21");
  await getRunButton(page).click();
  await expect(getHeadline(page)).toHaveText(/has the lowest \w+ on the last 224 days/);
  await expect(getCard(page, "Scores")).toContainText("QLIKE");

  await openView(page, "Forecasts", "Volatility");
  await expect(getCard(page, /The half-life of a shock/).locator(".annotation-text")).toHaveCount(3);
  await expect(getCard(page, "Parameters of GARCH").getByRole("row", { name: "beta1" })).toContainText("0.8");
  await openView(page, "Forecasts", "Future forecast");
  await expect(getCard(page, /Each model's forecast/).locator("tbody tr")).toHaveCount(3);
  await selectChoice(page, "Model", "Random walk");
  await expect(getCard(page, /should be about/)).toContainText("The forecast comes from Random walk");
});

test("the horizon that is picked holds in every view", async ({ page, site }) => {
  await runExperiment(page, {
    ...createStudy(site.hostFile("shop.csv", createShopCsv())),
    target: { column: "sales", horizon: [1, 3] },
  });
  await expect(getHeadline(page)).toHaveText(/1 month ahead/);
  const scores = getCard(page, "Scores").locator("tbody");
  const before = await scores.innerText();
  await clickGroupButton(page, "Horizon", "3");
  await expect(getHeadline(page)).toHaveText(/3 months ahead/);
  await expect(scores).not.toHaveText(before, { useInnerText: true });
  await openView(page, "Forecasts");
  await expect(getCard(page, "All test-set forecasts")).toContainText("Dec 2019");
  await clickGroupButton(page, "Horizon", "1");
  await expect(getCard(page, "All test-set forecasts")).not.toContainText("Dec 2019");
});

test("a trend is differenced at one click, and a faulty run of lags is explained", async ({ page, site }) => {
  const rows = Array.from({ length: 90 }, (_, year) => `${1930 + year}-01-01,${2 * year + Math.sin(year)}`);
  const source = site.hostFile("growth.csv", ["month,sales", ...rows].join("\n"));
  await runExperiment(page, { ...createStudy(source), models: [{ name: "Net", model: "mlp", epochs: 5 }] });
  await goToStep(page, "Target");
  await expect(page.getByText("has a trend, which Net cannot extrapolate")).toBeVisible();
  await page.getByRole("button", { name: "Model its difference" }).click();
  await expect(page.getByRole("combobox", { name: "Target transformation" })).toHaveValue("diff");
  await expect(page.getByText("has a trend")).toBeHidden();

  await page.getByRole("button", { name: /^Lags all|^Lags lags/ }).click();
  const lags = page.getByRole("textbox", { name: "Lags" });
  await lags.fill("3-1");
  await expect(page.getByRole("alert")).toContainText("Put the smaller number first: 1-3.");
  await lags.fill("1-100000");
  await expect(page.getByRole("alert")).toContainText("the limit is 1,000 numbers");
});
