// Follows the steps of docs/tutorial-*.md, and checks the labels and the numbers that they quote.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { waitUntilRendered } from "../all-screens";
import { getButton, openHandInDialog, waitUntilIdle } from "../lesson";
import { chooseFile, goToStep, test } from "../site";
import { getHeadline, getRunButton, openView } from "../study";

const IMAGE_DIRECTORY = join(import.meta.dirname, "../../docs/images");

async function saveScreenshot(page: Page, name: string): Promise<void> {
  await page.mouse.move(0, 0);
  await waitUntilRendered(page);
  await page.screenshot({ path: join(IMAGE_DIRECTORY, `${name}.png`), animations: "disabled" });
}

async function waitForRun(page: Page): Promise<void> {
  await expect(getButton(page, "Stop")).toBeVisible();
  await expect(getRunButton(page)).toBeVisible({ timeout: 90_000 });
}

test("the first forecast", async ({ page }) => {
  await getButton(page, "Try air passengers").click();
  await expect(getHeadline(page)).toContainText("6,020");
  await expect(page.getByRole("main")).toContainText(/20\.4.*48%.*82%/s);
  await saveScreenshot(page, "forecast");
  await getButton(page, "See the backtest").click();
  await saveScreenshot(page, "forecast-backtest");
});

test("the first study", async ({ page }) => {
  await page.getByRole("button", { name: /^Credit scoring/ }).click();
  await waitForRun(page);
  for (const step of ["Data", "Target and features", "Split and resampling"]) await goToStep(page, step);
  await saveScreenshot(page, "study-split");
  for (const step of ["Recipe", "Models"]) await goToStep(page, step);
  await page.getByLabel("Add a model").selectOption("Random forest");
  await getRunButton(page).click();
  await waitForRun(page);
  await expect(getHeadline(page)).toContainText("Random forest has the highest ROC AUC");
  await saveScreenshot(page, "study-results");
  await openView(page, "Predictions");
  await page.getByRole("slider", { name: "Cut-off" }).fill("0.3");
  await saveScreenshot(page, "study-cut-off");
});

test("the first class", async ({ page }) => {
  await page.getByRole("link", { name: "Who defaults?" }).click();
  await waitUntilIdle(page);
  await page.getByLabel("Your answer").first().fill("Not much: it changes a lot from one seed to the next.");
  await saveScreenshot(page, "class-lesson");
  await openHandInDialog(page);
  await page.getByLabel("Your name").fill("Student 1");
  const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Save the file").click()]);
  await page.getByRole("link", { name: "Holdout" }).click();
  await page.getByRole("link", { name: "Collect hand-ins" }).click();
  await chooseFile(page, "Choose files", download.suggestedFilename(), await readFile(await download.path()));
  await expect(getHeadline(page)).toHaveText("1 hand-in");
});
