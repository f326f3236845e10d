// Visits every screen, for the checks that apply to all of them.

import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { chooseMenuItem, openHandInDialog } from "./lesson";
import { chooseFile, createShopCsv, goToStep, runExperiment, type Site } from "./site";
import { createStudy, getHeadline, getRunButton, runShopStudy } from "./study";

export type CheckScreen = (screen: string) => Promise<unknown>;

const clickButton = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true }).first().click();

/** Waits until no worker request is pending and every chart is rendered. */
export async function waitUntilRendered(page: Page): Promise<void> {
  const busyIndicators = page
    .locator("#starting, [aria-busy=true], .chart:not(:has(.main-svg)), .on-demand progress")
    .or(page.getByText("Computing…"))
    .filter({ visible: true });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await expect(busyIndicators).toHaveCount(0);
  await page.waitForFunction(() =>
    [...document.querySelectorAll(".chart")].every(
      (chart) =>
        !chart.clientWidth ||
        Math.abs(chart.clientWidth - Number(chart.querySelector(".main-svg")?.getAttribute("width"))) < 2,
    ),
  );
}

/** Opens each tab of the step, and each view in it. */
export async function visitAllViews(page: Page, checkScreen: CheckScreen): Promise<void> {
  const getLinks = (name: string) => page.getByRole("navigation", { name }).getByRole("link").all();
  for (const tab of await getLinks("Views")) {
    await tab.click();
    await expect(tab).toHaveAttribute("aria-current", "page");
    for (const view of [tab, ...(await getLinks("In this tab")).slice(1)]) {
      if (view !== tab) await view.click();
      await expect(view).toHaveAttribute("aria-current", "page");
      await waitUntilRendered(page);
      await checkScreen(new URL(page.url()).hash.slice(2));
    }
  }
}

export async function visitAllSteps(
  page: Page,
  checkScreen: CheckScreen,
  steps = ["Data", "Target", "Split", "Recipe", "Models"],
): Promise<void> {
  for (const step of steps) {
    await goToStep(page, step);
    await expect(getHeadline(page)).toContainText(step);
    if (step === "Models") await page.locator(".items .head").last().click();
    await (step === "Data" ? visitAllViews(page, checkScreen) : checkScreen(step));
  }
  await goToStep(page, "Results");
}

async function visitPopup(page: Page, button: string | RegExp, checkScreen: CheckScreen): Promise<void> {
  await clickButton(page, button);
  await checkScreen(`behind ${button}`);
  await page.keyboard.press("Escape");
}

/** Synthetic rows in which `price` depends on `area` and `side`. */
export function createHomesCsv(
  [price, area, age, side] = ["price", "area", "age", "side"],
  sides = ["north", "south", "east"],
): string {
  const createRow = (_: unknown, index: number) => {
    const size = 40 + ((index * 37) % 100);
    const sideIndex = Math.floor((size + 20 * Math.sin(index * index)) / 40) % sides.length;
    return [(3 * size + 30 * sideIndex + 9 * Math.sin(index)).toFixed(1), size, (index * index) % 31, sides[sideIndex]];
  };
  const quoteCell = (cell: unknown) => `"${String(cell).replaceAll('"', '""')}"`;
  return [[price, area, age, side], ...Array.from({ length: 90 }, createRow)]
    .map((cells) => cells.map(quoteCell).join(","))
    .join("\n");
}

const LONG_NAME = "A lasso whose author gave it a name so long that it has to be broken or cut somewhere";
const penalty = { range: [0.001, 1], scale: "log" };

export const SCREEN_SCENARIOS: Record<string, (page: Page, site: Site, checkScreen: CheckScreen) => Promise<void>> = {
  async "Home and the quick forecast"(page, _, checkScreen) {
    await clickButton(page, "Paste");
    await chooseFile(page, "Open an experiment", "broken.json", "{");
    await expect(page.getByRole("alert")).toBeVisible();
    await checkScreen("Home, with an alert");
    await chooseFile(page, "Choose a file", "unclear.csv", "day,sales\n01/02/2024,1\n03/04/2024,2\n02/07/2024,5\n");
    await expect(page.getByRole("dialog")).toBeVisible();
    await checkScreen("a question");
    await page.keyboard.press("Escape");
    await chooseFile(page, "Choose a file", "short.csv", createShopCsv(3));
    await expect(getHeadline(page)).toHaveText("No forecast yet");
    await checkScreen("no forecast");
    await page.getByRole("link", { name: "Holdout" }).click();
    await chooseFile(page, "Choose a file", `${LONG_NAME}.csv`, `${createShopCsv(60, LONG_NAME)}2015-01-01,20,50\n`);
    await expect(getHeadline(page)).toContainText("about");
    await clickButton(page, "Change");
    await checkScreen("the quick forecast");
    await clickButton(page, "Change");
    await clickButton(page, "Try a scenario");
    await page.getByLabel("Every month").fill("55");
    await page.keyboard.press("Enter");
    await expect(page.getByLabel("Jun 2015")).toHaveValue("55");
    await checkScreen("a scenario");
    await clickButton(page, "Done");
    for (const detail of await page.getByRole("group", { name: "Details" }).getByRole("button").all()) {
      await detail.click();
      await checkScreen(await detail.innerText());
    }
    for (const button of ["More", "Download", "Share"]) await visitPopup(page, button, checkScreen);
    await page.getByRole("link", { name: "Holdout" }).click();
    await clickButton(page, "Rename");
    await checkScreen("saved work");
  },

  async "a study of a series"(page, site, checkScreen) {
    await runExperiment(page, {
      ...createStudy(site.hostFile("shop.csv", createShopCsv())),
      title: LONG_NAME,
      features: [{ kind: "lag", columns: "all", lags: [1, 2] }],
      split: { test: 12, refit: "expanding" },
      resampling: { kind: "time_folds", v: 3 },
      recipe: [{ step: "normalize" }],
      models: [
        { name: "Walk", model: "naive" },
        { name: LONG_NAME, model: "linear", penalty },
        { name: "GARCH", model: "garch" },
        { name: "Network", model: "mlp", epochs: 5, hidden_units: [4, 3] },
      ],
    });
    await visitAllViews(page, checkScreen);
    await visitAllSteps(page, checkScreen);
  },

  async "a regression"(page, site, checkScreen) {
    await runExperiment(page, {
      data: { source: site.hostFile("homes.csv", createHomesCsv()) },
      target: { column: "price", over: ["area"] },
      resampling: { kind: "vfold", v: 3 },
      models: [
        { name: "Average", model: "mean" },
        { name: "Net", model: "linear", penalty, mixture: { range: [0, 1] }, search: { kind: "bayes", iter: 2 } },
        { name: "Boosted", model: "boost", trees: 10 },
      ],
    });
    await visitAllViews(page, checkScreen);
    await visitAllSteps(page, checkScreen, ["Target", "Split"]);
  },

  async "a classification"(page, site, checkScreen) {
    await runExperiment(page, {
      data: { source: site.hostFile("homes.csv", createHomesCsv()) },
      target: { column: "side", over: ["area", "age"] },
      resampling: { kind: "vfold", v: 5 },
      models: [
        { name: "Commonest", model: "mean" },
        { name: "Logistic", model: "logistic", penalty, search: { kind: "race", size: 6 } },
        { name: "Tree", model: "tree" },
      ],
    });
    await visitAllViews(page, checkScreen);
    await visitAllSteps(page, checkScreen, ["Target"]);
  },

  async "thirty models"(page, site, checkScreen) {
    const models = Array.from({ length: 29 }, (_, index) => ({
      name: `Lasso ${index + 1}`,
      model: "linear",
      penalty: index / 5,
    }));
    await runExperiment(page, {
      ...createStudy(site.hostFile("shop.csv", createShopCsv())),
      models: [{ name: "Walk", model: "naive" }, ...models],
    });
    for (const name of ["overview", "forecasts", "outlook", "tests", "coefficients", "runs"]) {
      await page.goto(`${site.url}#/results/${name}`);
      await checkScreen(name);
    }
  },

  async "dialogs, mistakes and embeds"(page, _, checkScreen) {
    await runShopStudy(page);
    await clickButton(page, "How to read it");
    await clickButton(page, "Choose a period");
    await clickButton(page, "Data, download or copy");
    await checkScreen("a chart's menu");
    for (const button of ["More", "Export", "Share"]) await visitPopup(page, button, checkScreen);
    await clickButton(page, "More");
    await visitPopup(page, /workers?$/, checkScreen);
    await page.keyboard.press("Escape");
    await clickButton(page, "Export");
    await visitPopup(page, /^Code/, checkScreen);
    await clickButton(page, "Share");
    await page.getByLabel("Put the data in the link").check();
    await clickButton(page, "Embed");
    await page.getByLabel("Add a control").selectOption("Test set: hold out the last");
    await page.getByLabel("Let readers use their own file").check();
    await checkScreen("making an embed");
    const embed = await page.locator("dialog iframe").getAttribute("src");
    await page.keyboard.press("Escape");

    await goToStep(page, "Split");
    await page.getByRole("textbox", { name: "Hold out the last" }).fill("500");
    await expect(page.getByRole("alert")).toBeVisible();
    await checkScreen("a mistake");
    await goToStep(page, "Results");
    await checkScreen("outdated results");
    for (const name of ["More", "Undo"]) await clickButton(page, name);
    await page.keyboard.press("Escape");
    await goToStep(page, "Models");
    await page.getByLabel("Add a model").selectOption("Neural network");
    await page.getByRole("textbox", { name: "Epochs", exact: true }).fill("100000");
    await page.getByRole("textbox", { name: "Units" }).fill("512");
    await getRunButton(page).click();
    await expect(getHeadline(page)).toContainText(/\d of \d models ha(s|ve) finished/);
    await checkScreen("a run");
    await clickButton(page, "Stop");

    await page.goto("about:blank");
    await page.goto(embed ?? "");
    await expect(getHeadline(page)).toContainText("has the lowest");
    await checkScreen("an embed");
  },

  async "lessons and hand-ins"(page, site, checkScreen) {
    for (const step of ["embed-lesson/inflation/7", "lesson/spending/1", "lesson/credit/4"]) {
      await page.goto("about:blank");
      await page.goto(`${site.url}#/${step}`);
      await page.getByText("Show the answer").first().click();
      await checkScreen(step);
    }
    await visitPopup(page, "Step 4 of 7", checkScreen);
    await visitPopup(page, "More", checkScreen);
    await chooseMenuItem(page, "Share");
    await checkScreen("sharing a lesson");
    await page.keyboard.press("Escape");
    await openHandInDialog(page);
    await page.getByLabel("Your name").fill(LONG_NAME);
    await checkScreen("handing in");
    const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, "Save the file")]);
    await chooseMenuItem(page, "Switch student");
    await expect(getHeadline(page)).toHaveText("Whose work is this?");
    await checkScreen("whose work");
    await clickButton(page, "Continue");
    await chooseMenuItem(page, "Adapt this lesson");
    await clickButton(page, "Remove this question");
    // The sticky banner covers whichever control lies behind it, which axe reports as too small a target.
    await clickButton(page, "Undo the removal");
    await clickButton(page, "Models");
    await checkScreen("the editor");
    await page.getByRole("link", { name: "Holdout" }).click();
    await expect(page.getByText("Resume at step 4")).toBeVisible();
    await checkScreen("Home with lessons in progress");
    await visitPopup(page, "Write a lesson", checkScreen);
    await page.getByRole("link", { name: "Collect hand-ins" }).click();
    await checkScreen("no hand-ins");
    await chooseFile(page, "Choose files", "essay.txt", "Words");
    await chooseFile(page, "Choose files", "one.hand-in", await readFile(await download.path()));
    await expect(getHeadline(page)).toHaveText("1 hand-in");
    await checkScreen("hand-ins");
    await visitPopup(page, "Open", checkScreen);
  },
};
