import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Browser, expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, runExperiment, serveSite, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, runShopStudy } from "./study";

const SAMPLES_DIRECTORY = join(import.meta.dirname, "../crates/storage/tests/samples");
const EXPECTED_HEADLINE = "OLS has the lowest RMSE on the last 24 months, and significantly beats Walk";

async function createShareLink(page: Page, withData = false): Promise<string> {
  await page.getByRole("button", { name: "Share" }).click();
  if (withData) await page.getByLabel("Put the data in the link").check();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await expect(page.getByRole("img", { name: "QR code of the link" })).toBeVisible();
  await page.getByRole("button", { name: "Close" }).click();
  return link;
}

async function openInNewProfile(browser: Browser, url: string): Promise<Page> {
  const page = await browser.newPage();
  await page.goto(url);
  return page;
}

test("a link opens in a fresh profile, on the same view and with the same numbers", async ({ page, browser }) => {
  await runShopStudy(page, [{ name: "Net", model: "mlp", epochs: 20, dropout: 0.1 }]);
  await openView(page, "Forecasts");
  const numbers = await getCard(page, "All test-set forecasts").innerText();
  const readerPage = await openInNewProfile(browser, await createShareLink(page, true));
  await expect(getCard(readerPage, "All test-set forecasts")).toHaveText(numbers, { useInnerText: true });
  await expect(readerPage).toHaveURL(/#\/results\/forecasts$/);
  await readerPage.close();
});

test("a link without its data asks for the file by name, and checks its columns", async ({ page, browser }) => {
  await runShopStudy(page);
  const readerPage = await openInNewProfile(browser, await createShareLink(page));
  await expect(readerPage.getByText('reads the file "shop.csv"')).toBeVisible();
  await chooseFile(readerPage, "Choose the file", "shop.csv", createShopCsv().replace("visits", "clicks"));
  await expect(readerPage.getByRole("alert")).toContainText("It is missing visits");
  await chooseFile(readerPage, "Choose the file", "shop (1).csv", createShopCsv());
  await expect(getHeadline(readerPage)).toHaveText(EXPECTED_HEADLINE);
  await expect(readerPage.getByRole("alert")).toHaveCount(0);
  await readerPage.close();
});

test("a quick forecast is shared with the choices made in it", async ({ page, browser }) => {
  await chooseFile(page, "Choose a file", "shop.csv", createShopCsv(60));
  await expect(getHeadline(page)).toContainText("sales");
  await page.getByRole("combobox").first().selectOption("visits");
  await expect(getHeadline(page)).toContainText("visits");
  const readerPage = await openInNewProfile(browser, await createShareLink(page));
  await chooseFile(readerPage, "Choose the file", "shop.csv", createShopCsv(60));
  await expect(getHeadline(readerPage)).toHaveText(await getHeadline(page).innerText());
  await readerPage.close();
});

test("a link neither fetches from another site nor starts a long run without a click", async ({ page, browser }) => {
  const crossOriginSite = await serveSite();
  const source = crossOriginSite.hostFile("shop.csv", createShopCsv());
  const longRunningModel = { model: "mlp", epochs: 100_000, hidden_units: [512, 512] };
  const stopped = runExperiment(
    page,
    { ...createStudy(source), models: [{ model: "naive" }, longRunningModel] },
    { device: "cpu" },
  ).catch(String);
  await page.getByRole("button", { name: "Stop" }).click();
  await stopped;

  const readerPage = await browser.newPage();
  const fetched: string[] = [];
  readerPage.on("request", (request) => request.url() === source && fetched.push(source));
  await readerPage.goto(await createShareLink(page));
  await expect(readerPage.getByText(`reads its data from another site: ${source}`)).toBeVisible();
  await expect(readerPage.getByText("Saved on this device")).toBeVisible();
  await readerPage.reload();
  await expect(readerPage.getByRole("button", { name: "Fetch the data" })).toBeVisible();
  expect(fetched).toEqual([]);
  await readerPage.getByRole("button", { name: "Fetch the data" }).click();
  await expect(getRunButton(readerPage)).toHaveText(/about \d+ (min|hours)/);
  await expect(getHeadline(readerPage)).toHaveText("Nothing has been run yet");
  await readerPage.close();
  crossOriginSite.close();
});

test("a link opened over saved work shows what it says, and keeps the saved work", async ({ page, site }) => {
  await runShopStudy(page);
  await page.goto(`${site.url}#/link/${await readFile(join(SAMPLES_DIRECTORY, "link-1.txt"), "utf8")}`);
  await expect(page.getByRole("banner")).toContainText("Sample");
  await expect(getCard(page, "Tests against the baselines")).toBeVisible();
  await page.goBack();
  await expect(getHeadline(page)).toHaveText(EXPECTED_HEADLINE);
  await page.goto(`${site.url}#/link/1.cut-short`);
  await expect(page.getByRole("alert")).toContainText("damaged or incomplete");
  await expect(page.getByRole("list", { name: "Saved work" }).getByRole("listitem")).toHaveCount(2);
});

test("a project file shows its results at once, from disk or from a URL", async ({ page, browser, site }) => {
  await runShopStudy(page);
  const scores = await getCard(page, "Scores").innerText();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: "The whole project" }).click();
  const project = await readFile(await (await download).path());

  const readerPage = await openInNewProfile(browser, site.url);
  await chooseFile(readerPage, "Open an experiment", "Shop.holdout", project);
  await expect(readerPage.getByRole("status")).toContainText("These are saved results");
  await expect(getCard(readerPage, "Scores")).toHaveText(scores, { useInnerText: true });

  const crossOriginSite = await serveSite();
  await readerPage.goto(
    `${site.url}#/project/${crossOriginSite.hostFile("sample.holdout", await readFile(join(SAMPLES_DIRECTORY, "project-1.holdout")))}`,
  );
  await readerPage.getByRole("button", { name: "Fetch the project" }).click();
  await expect(readerPage.getByRole("banner")).toContainText("Sample");
  await expect(readerPage.getByRole("status")).toContainText("These are saved results");
  await getRunButton(readerPage).click();
  await openView(readerPage, "Runs (2)");
  await readerPage.close();
  crossOriginSite.close();
});
