import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, runShopStudy } from "./study";

const getSavedItems = (page: Page) => page.getByRole("list", { name: "Saved work" }).getByRole("listitem");
const goHome = (page: Page) => page.getByRole("link", { name: "Holdout" }).click();
const getTestSizeField = (page: Page) => page.getByRole("textbox", { name: "Hold out the last" });

const countStoredChunks = (page: Page) =>
  page.evaluate(async () => {
    const awaitRequest = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await awaitRequest(indexedDB.open("holdout"));
    return awaitRequest(database.transaction("parts").objectStore("parts").count());
  });

async function setTestSize(page: Page, months: number): Promise<void> {
  await getTestSizeField(page).fill(String(months));
  await expect(page.getByText(`Last ${months} months held out`)).toBeVisible();
  await expect(page.getByText("Saved on this device")).toBeVisible();
}

test("a reload keeps the edits, the runs and the uploaded data", async ({ page }) => {
  await runShopStudy(page);
  await goToStep(page, "Split");
  await setTestSize(page, 12);
  await page.reload();
  await expect(getTestSizeField(page)).toHaveValue("12");
  await getRunButton(page).click();
  await openView(page, "Runs (2)");
  await expect(getCard(page, "What changed")).toContainText("hold out the last: 24 → 12");
});

test("a file that is saved in pieces comes back whole, and is deleted whole", async ({ page }) => {
  const rows = Array.from(
    { length: 30_000 },
    (_, row) => `${(row * 37) % 101},${row % 7},${"ab"[row % 2]?.repeat(300)}`,
  );
  await chooseFile(page, "Choose a file", "long.csv", `y,x,text\n${rows.join("\n")}`);
  const size = page.getByText("30,000 rows · 3 columns");
  await expect(size).toBeVisible();
  await expect(page.getByText("Saved on this device")).toBeVisible();
  expect(await countStoredChunks(page)).toBeGreaterThan(2);
  await page.reload();
  await expect(size).toBeVisible();
  await goHome(page);
  await getSavedItems(page).getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect.poll(() => countStoredChunks(page)).toBe(0);
});

test("a reload in the middle of a run keeps what had finished", async ({ page, site }) => {
  const longRunningModel = { name: "endless", model: "mlp", epochs: 100_000, hidden_units: [512, 512] };
  const experiment = {
    ...createStudy(site.hostFile("shop.csv", createShopCsv())),
    models: [{ model: "naive" }, longRunningModel],
  };
  runExperiment(page, experiment, { device: "cpu", workers: 1 }).catch(String);
  await expect(getHeadline(page)).toHaveText("1 of 2 models has finished");
  await expect(page.getByText("Saved on this device")).toBeVisible();
  await page.reload();
  await expect(getHeadline(page)).toHaveText("The run was stopped before endless finished");
  await expect(page.getByRole("status")).toContainText("The run was stopped");
});

test("Home leads back to the open forecast, and lists the latest work first", async ({ page }) => {
  for (const name of ["first", "second", "third", "fourth"]) {
    await chooseFile(page, "Choose a file", `${name}.csv`, createShopCsv(30));
    await expect(getHeadline(page)).toContainText("sales");
    await goHome(page);
  }
  await expect(getSavedItems(page)).toContainText(["fourth", "third", "second", "Show all 4"]);
  await page.getByRole("button", { name: "Show all 4" }).click();
  await expect(getSavedItems(page).last()).toContainText("first");
  await page.getByRole("link", { name: "Back to fourth.csv" }).click();
  await expect(getHeadline(page)).toContainText("sales");
});

test("Back and a reload bring a quick forecast back", async ({ page }) => {
  await chooseFile(page, "Choose a file", "shop.csv", createShopCsv(60));
  await expect(getHeadline(page)).toContainText("sales");
  const forecastHeadline = await getHeadline(page).innerText();
  const firstDetail = page.getByRole("group", { name: "Details" }).getByRole("button").first();
  await firstDetail.click();
  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await expect(page).toHaveURL(/#\/results/);
  await page.goBack();
  await expect(getHeadline(page)).toHaveText(forecastHeadline);
  await page.reload();
  await expect(getHeadline(page)).toHaveText(forecastHeadline);
  await expect(firstDetail).toHaveAttribute("aria-pressed", "true");
});

test("two tabs that edit one study both keep their edits", async ({ page, context, site }) => {
  await runShopStudy(page);
  const secondPage = await context.newPage();
  await secondPage.goto(site.url);
  await getSavedItems(secondPage).getByRole("button", { name: /Shop/ }).click();
  await goToStep(secondPage, "Split");
  await setTestSize(secondPage, 10);
  await goToStep(page, "Split");
  await setTestSize(page, 20);
  await expect(page.getByRole("alert")).toContainText("this tab continues in a copy");
  await Promise.all([page.reload(), secondPage.reload()]);
  await expect(getTestSizeField(page)).toHaveValue("20");
  await expect(getTestSizeField(secondPage)).toHaveValue("10");
  await goHome(page);
  await expect(getSavedItems(page)).toHaveCount(2);
});

test("saved work is renamed and deleted on Home, and its data goes with it", async ({ page }) => {
  await runShopStudy(page);
  await goHome(page);
  await getSavedItems(page).getByRole("button", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "New name" }).fill("<b>Week 3</b>");
  await page.keyboard.press("Enter");
  await getSavedItems(page).getByRole("button", { name: "<b>Week 3</b>" }).click();
  await expect(page.getByRole("status")).toContainText("These are saved results");
  await goHome(page);
  await getSavedItems(page).getByRole("button", { name: "Delete" }).click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect(getSavedItems(page)).toHaveCount(0);
  expect(await countStoredChunks(page)).toBe(0);
});

test("work that was saved in format 1 opens whole", async ({ page }) => {
  const readSample = async (name: string) => [
    ...(await readFile(join(import.meta.dirname, "../crates/storage/tests/samples", name))),
  ];
  const rows: [store: string, key: string, bytes: number[]][] = [
    ["works", "sample", await readSample("work-1.bin")],
    ["parts", "run", await readSample("run-1.bin")],
    ["parts", "file", await readSample("sample.csv")],
  ];
  await expect.poll(() => page.evaluate(() => indexedDB.databases())).toHaveLength(1);
  await page.evaluate(
    (rows) =>
      new Promise((resolve) => {
        const openRequest = indexedDB.open("holdout");
        openRequest.onsuccess = () => {
          const transaction = openRequest.result.transaction(["works", "parts"], "readwrite");
          for (const [store, key, bytes] of rows) transaction.objectStore(store).put(new Uint8Array(bytes), key);
          transaction.oncomplete = resolve;
        };
      }),
    rows,
  );
  await page.reload();
  await getSavedItems(page)
    .getByRole("button", { name: /Sample/ })
    .click();
  await expect(page.getByRole("status")).toContainText("These are saved results");
  await expect(getRunButton(page)).toHaveText(/about/);
});

test("with storage blocked it works, and says that it cannot save", async ({ page }) => {
  await page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("blocked", "SecurityError");
    };
  });
  await page.reload();
  await expect(page.getByText("Holdout cannot save on this device")).toBeVisible();
  await runShopStudy(page);
  await expect(page.getByText("Cannot save on this device", { exact: true })).toBeVisible();
});

test("saving requests persistent storage, and continues after the database was deleted", async ({ page }) => {
  await page.addInitScript(() => {
    navigator.storage.persisted = async () => localStorage.policy === "granted";
    navigator.storage.persist = () => {
      localStorage.wasRequested = "yes";
      return navigator.storage.persisted();
    };
  });
  await page.reload();
  await runShopStudy(page);
  await expect(page.getByText("Saved on this device")).toBeVisible();
  expect(await page.evaluate(() => localStorage.wasRequested)).toBe("yes");

  // The deletion succeeds only if the page closes its connection on `versionchange`.
  await page.evaluate(
    () => new Promise((resolve) => indexedDB.deleteDatabase("holdout").addEventListener("success", resolve)),
  );
  await goToStep(page, "Split");
  await setTestSize(page, 12);
  await page.reload();
  await expect(getTestSizeField(page)).toHaveValue("12");

  await goHome(page);
  const evictionNote = page.getByText("may delete saved work");
  await expect(evictionNote).toBeVisible();
  await page.evaluate(() => localStorage.setItem("policy", "granted"));
  await page.reload();
  await expect(getSavedItems(page)).toHaveCount(1);
  await expect(evictionNote).toHaveCount(0);
});

test("a reload keeps the choices in the views, projector mode and the worker count", async ({ page }) => {
  await runShopStudy(page);
  await openView(page, "Forecasts");
  await page.getByRole("button", { name: "Choose a period" }).click();
  await page.getByRole("slider", { name: "Period from" }).fill("5");
  const clickButton = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const fileOption = page.getByLabel("Let readers use their own file");
  for (const name of ["Share", "Embed"]) await clickButton(name);
  await fileOption.check();
  for (const name of ["Close", "Projector", "More"]) await clickButton(name);
  await page.getByRole("button", { name: /workers?$/ }).click();
  await page.getByRole("spinbutton", { name: "Workers" }).fill("3");
  await page.keyboard.press("Tab");
  await expect(page.getByText("Saved on this device")).toBeAttached();
  await page.reload();
  await expect(page.getByRole("slider", { name: "Period from" })).toHaveValue("5");
  await expect(page.locator("html")).toHaveClass("projector");
  await clickButton("More");
  await expect(page.getByRole("button", { name: "3 workers" })).toBeVisible();
  await page.keyboard.press("Escape");
  await clickButton("Projector");
  for (const name of ["Share", "Embed"]) await clickButton(name);
  await expect(fileOption).toBeChecked();
});
