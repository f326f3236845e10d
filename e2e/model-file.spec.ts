import { readFile } from "node:fs/promises";
import { expect, type FrameLocator, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, runExperiment, type Site, serveSite, test } from "./site";
import { getHeadline, runShopStudy } from "./study";

/** price = 100 + 3 * area */
const HOMES_CSV = ["price,area", ...Array.from({ length: 80 }, (_, row) => `${220 + 3 * row},${40 + row}`)].join("\n");

const clickButton = (scope: Pick<Page, "getByRole">, name: string) =>
  scope.getByRole("button", { name, exact: true }).click();

/** Saves `model` from the open dialog, closes the dialog, and returns the file. */
async function saveModel(page: Page, model: string, expectedNote: string): Promise<Buffer> {
  const dialog = page.getByRole("dialog");
  await expect(page.locator("#export")).toBeHidden();
  await dialog.getByRole("combobox").selectOption(model);
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(dialog, "Save the model")]);
  expect(download.suggestedFilename()).toMatch(new RegExp(`${model}\\.holdout-model$`));
  await expect(dialog.getByText(/^Saved/)).toContainText(expectedNote);
  await clickButton(dialog, "Close");
  return readFile(await download.path());
}

async function saveLinearModel(page: Page, site: Site): Promise<Buffer> {
  await runExperiment(page, {
    data: { source: site.hostFile("homes.csv", HOMES_CSV) },
    target: { column: "price" },
    models: [
      { name: "Line", model: "linear" },
      { name: "Neighbours", model: "knn" },
    ],
  });
  for (const name of ["Predictions", "New rows"]) await page.getByRole("link", { name, exact: true }).click();
  await clickButton(page, "Save the model");
  return saveModel(page, "Line", "contains no training rows");
}

async function dropFile(page: Page, name: string, content: Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    ({ name, bytes }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    { name, bytes: [...content] },
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

async function expectTypedPrediction(page: Page | FrameLocator): Promise<void> {
  await expect(getHeadline(page)).toHaveText("Line predicts price");
  await page.getByRole("spinbutton", { name: "area" }).fill("70");
  await clickButton(page, "Predict");
  await expect(page.locator("output")).toHaveText("Line predicts 310.0 for price.");
}

test("a saved model predicts a typed row and a file, and survives a reload", async ({ page, site }) => {
  const file = await saveLinearModel(page, site);
  await clickButton(page, "Save the model");
  await page.getByLabel("Fit it on the test set too").check();
  const secondFile = await saveModel(page, "Neighbours", "80 rows. The file contains training rows");

  await dropFile(page, "line.holdout-model", file);
  await expectTypedPrediction(page);
  await expect(page.getByRole("heading", { name: "Test scores" })).toBeVisible();
  await dropFile(page, "new.csv", Buffer.from("id,area\na,10\nb,20\n"));
  const predictions = page.getByRole("heading", { name: "Line predicts 130.0 to 160.0 for 2 rows" });
  await expect(predictions).toBeVisible();

  await dropFile(page, "neighbours.holdout-model", secondFile);
  await expect(getHeadline(page)).toHaveText("Neighbours predicts price");
  await page.goto(site.url);
  await page.getByRole("button", { name: "Line predicts price" }).click();
  await expect(predictions).toBeVisible();
  await page.reload();
  await expect(predictions).toBeVisible();
  await expect(page.locator("output")).toHaveText("Line predicts 310.0 for price.");
  const [download] = await Promise.all([page.waitForEvent("download"), clickButton(page, "CSV file")]);
  expect(await readFile(await download.path(), "utf8")).toContain("predicted_price,id,area\n130,a,10");
  await clickButton(page, "Remove the file");
  await expect(predictions).toHaveCount(0);

  await dropFile(page, "damaged.holdout-model", file.subarray(0, -1));
  await expect(page.getByRole("alert")).toContainText("damaged");
  await dropFile(page, "newer.holdout-model", Buffer.from("holdout model 2\n"));
  await expect(page.getByRole("alert")).toContainText("newer release");
});

test("a model is linked to and embedded, and fetched from another origin only on a click", async ({ page, site }) => {
  const file = await saveLinearModel(page, site);
  await dropFile(page, "line.holdout-model", file);
  await expect(getHeadline(page)).toHaveText("Line predicts price");
  await clickButton(page, "Share");
  const readText = (name: string) => page.getByRole("textbox", { name, exact: true }).inputValue();
  const inlineLink = await readText("Link");
  const otherSite = await serveSite();
  const modelUrl = otherSite.hostFile("line.holdout-model", file);
  await page.getByLabel("URL of the model file").fill(modelUrl);
  await expect.poll(() => readText("Link")).toBe(`${site.url}#/model/${modelUrl}`);
  const snippet = await readText("Snippet");

  await page.goto("about:blank");
  await page.goto(inlineLink);
  await expectTypedPrediction(page);

  const requestedUrls: string[] = [];
  page.on("request", (request) => requestedUrls.push(request.url()));
  await page.goto(site.hostFile("host.html", snippet).replace("127.0.0.1", "localhost"));
  const embed = page.frameLocator("iframe");
  await expect(embed.getByText("from another site")).toBeVisible();
  expect(requestedUrls).not.toContain(modelUrl);
  await clickButton(embed, "Fetch the model");
  await expectTypedPrediction(embed);
  await page.reload();
  await clickButton(embed, "Fetch the model");
  await expect(embed.locator("output")).toContainText("310.0");
  const [popup] = await Promise.all([
    page.waitForEvent("popup"),
    embed.getByRole("link", { name: "Open in Holdout" }).click(),
  ]);
  await clickButton(popup, "Fetch the model");
  await expect(getHeadline(popup)).toHaveText("Line predicts price");
  await expect(popup.locator("output")).toContainText("310.0");
  otherSite.close();
});

test("a model of a series is saved from the Export menu, and forecasts a longer file", async ({ page, site }) => {
  await runShopStudy(page);
  await clickButton(page, "Export");
  await page.getByRole("button", { name: "A model file" }).click();
  const file = await saveModel(page, "OLS", "OLS was fitted on");
  await page.goto(site.url);
  await chooseFile(page, "Open an experiment", "shop.holdout-model", file);
  await expect(getHeadline(page)).toHaveText(/^OLS predicts sales/);
  await expect(page.getByRole("heading", { name: "Predict one row" })).toHaveCount(0);
  await chooseFile(page, "Choose a file to predict", "longer.csv", createShopCsv(130));
  await expect(page.getByRole("columnheader", { name: "predicted_sales" })).toBeVisible();
});
