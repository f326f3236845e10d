// The main user flows, written against `Driver` so that they run in every browser.

import { expect } from "@playwright/test";
import { createShopCsv } from "../site";
import { createStudy } from "../study";
import type { Driver } from "./driver";

const HEADLINE_XPATH = "//main//h1";
const CHART_LINES_XPATH = "//*[contains(@class, 'scatterlayer')]//*[contains(@class, 'js-line')]";
const RUN_BUTTON_XPATH = "//header//button[starts-with(normalize-space(), 'Run')]";
const EXPECTED_HEADLINE = "OLS has the lowest RMSE on the last 24 months";

const getControlXpath = (name: string) =>
  `//*[self::button or self::a or self::label][normalize-space() = '${name}' or @aria-label = '${name}']`;
const getCardXpath = (title: string) => `//h2[starts-with(normalize-space(), '${title}')]/ancestor::section[1]`;

/** Returns the text or value of the first element at `xpath`, or null if it is missing or has zero width. */
const readText = (driver: Driver, xpath: string) =>
  driver.evaluate((xpath = "") => {
    const element = document.evaluate(xpath, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
    if (!(element instanceof Element) || element.getBoundingClientRect().width === 0) return null;
    return element instanceof HTMLTextAreaElement ? element.value : element.textContent;
  }, xpath);

const expectText = (driver: Driver, xpath: string, text: string | RegExp = "") =>
  expect.poll(() => readText(driver, xpath), { message: xpath }).toMatch(text);

async function dropFile(driver: Driver, name: string, content: string): Promise<void> {
  await driver.evaluate(
    (name = "", content = "") => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    name,
    content,
  );
}

async function runShopStudy(driver: Driver): Promise<void> {
  const experiment = createStudy("shop.csv");
  const models = [...experiment.models, { model: "mlp", epochs: 5 }, { model: "boost", trees: 5 }];
  await dropFile(driver, "shop.json", JSON.stringify({ ...experiment, models }));
  await expectText(driver, "//main", 'reads the file "shop.csv"');
  await dropFile(driver, "shop.csv", createShopCsv());
  await expectText(driver, RUN_BUTTON_XPATH, "about");
  await driver.press(RUN_BUTTON_XPATH);
  await expectText(driver, HEADLINE_XPATH, EXPECTED_HEADLINE);
  await expectText(driver, RUN_BUTTON_XPATH);
  await expectText(driver, getCardXpath("Scores"), /In confidence set/);
}

/** Each flow starts on Home. */
export const USER_FLOWS: Record<string, (driver: Driver) => Promise<void>> = {
  async "a dropped file is forecast and drawn, and the forecast downloads"(driver) {
    await dropFile(driver, "shop.csv", createShopCsv(60));
    await expectText(driver, HEADLINE_XPATH, /^sales over the next 12 months: about [\d,]+$/);
    await expectText(driver, CHART_LINES_XPATH);
    await driver.press(getControlXpath("Download"));
    const csv = await driver.download("//button[contains(., 'CSV file')]");
    expect(csv.toString()).toMatch(/forecast,lower80.*\r?\n2015-01-01,\d+/);
  },

  async "an example runs from Home, with its charts and its tests"(driver) {
    await driver.press("//article/button[contains(., 'Oil volatility')]");
    await expectText(driver, HEADLINE_XPATH, "has the lowest");
    await expectText(driver, RUN_BUTTON_XPATH);
    await expectText(driver, getCardXpath("Forecast and actual") + CHART_LINES_XPATH);
    await driver.press(getControlXpath("Significance"));
    await expectText(driver, getCardXpath("All pairs"), /GARCH.*\d/);
  },

  async "a lesson runs its steps, and keeps an answer"(driver) {
    await driver.evaluate(() => location.assign("#/lesson/credit/4"));
    await expectText(driver, getCardXpath("Confusion matrix at a cut-off of 0.5"), "Predicted bad");
    await driver.type("//textarea", "It catches more.");
    await driver.press("//summary[contains(., 'Show the answer')]");
    await expectText(driver, "//details[@open]/*[contains(@class, 'prose')]", /\d/);
    await driver.press("//a[contains(., 'Next')]");
    await expectText(driver, "//h1", "Cross-validation");
    await expectText(driver, "//*[@aria-busy = 'false']//table");
    await driver.reload();
    await driver.press("//a[contains(., 'Back')]");
    await expectText(driver, "//textarea", "It catches more.");
  },

  async "work outlasts a reload, and a link to it gives the same scores"(driver) {
    await runShopStudy(driver);
    const scores = (await readText(driver, `${getCardXpath("Scores")}//tbody`)) ?? "no scores";
    await expect.poll(() => driver.evaluate(() => document.body.textContent)).toContain("Saved on this device");
    await driver.reload();
    await expectText(driver, `${getCardXpath("Scores")}//tbody`, scores);

    await driver.press(getControlXpath("Share"));
    const field = "//dialog//textarea[@readonly]";
    await expectText(driver, field, "#/link/");
    const withoutData = await readText(driver, field);
    await driver.press("//label[contains(., 'Put the data in the link')]");
    await expect.poll(() => readText(driver, field)).not.toBe(withoutData);
    await driver.open((await readText(driver, field)) ?? "");
    await expectText(driver, `${getCardXpath("Scores")}//tbody`, scores);
  },

  async "a workbook, a picture, the report and the project download"(driver) {
    await runShopStudy(driver);
    await driver.press(getCardXpath("Scores") + getControlXpath("Download or copy"));
    expect((await driver.download(getControlXpath("Download for Excel"))).includes("xl/worksheets")).toBe(true);
    await driver.press(getCardXpath("Forecast and actual") + getControlXpath("Data, download or copy"));
    const image = await driver.download(getControlXpath("Download as PNG"));
    expect([image.subarray(1, 4).toString(), image.length > 20_000]).toEqual(["PNG", true]);
    for (const [choice, content] of [
      ["A report", EXPECTED_HEADLINE],
      ["The whole project", "holdout project 1"],
    ] as const) {
      await driver.press(getControlXpath("Export"));
      expect((await driver.download(`//button[contains(., '${choice}')]`)).includes(content), choice).toBe(true);
    }
  },
};
