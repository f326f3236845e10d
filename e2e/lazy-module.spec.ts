import { expect, type Page, type Route } from "@playwright/test";
import { createShopCsv, dropFile, test } from "./site";

const LAZY_MODULE = "**/holdout-pages_bg.wasm";

/** Resolves to the first request that matches `pattern`, which stays pending until the test continues it. */
const interceptRequest = (page: Page, pattern: string) =>
  new Promise<Route>((resolve) => page.route(pattern, resolve, { times: 1 }));

test("Home works without the lazy module, and a file dropped meanwhile is forecast once it arrives", async ({
  page,
}) => {
  const lazyRequest = interceptRequest(page, LAZY_MODULE);
  await page.reload();
  const download = await lazyRequest;
  await expect(page.getByRole("button", { name: "Try air passengers" })).toBeEnabled();
  await dropFile(page, "shop.csv", createShopCsv());
  await expect(page.getByText("Opening…")).toBeVisible();
  await download.continue();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("sales over the next");
  await expect(page.locator("main.quick")).toBeFocused();
});

test("a failed download of the lazy module can be retried, and the dropped file is kept", async ({ page }) => {
  await page.route(LAZY_MODULE, (route) => route.abort());
  await page.reload();
  await expect(page.getByRole("button", { name: "Try air passengers" })).toBeEnabled();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await dropFile(page, "shop.csv", createShopCsv());
  await expect(page.getByRole("alert")).toContainText("Check the network");
  await page.unroute(LAZY_MODULE);
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("sales over the next");
});

test("a file dropped on a Home whose build has been replaced is forecast after a reload", async ({ page, site }) => {
  const lazyRequest = interceptRequest(page, LAZY_MODULE);
  await page.reload();
  const download = await lazyRequest;
  await dropFile(page, "shop.csv", createShopCsv());
  await expect(page).toHaveTitle(/shop/i);
  site.deploy();
  await download.continue();
  await expect(page.getByRole("alert")).toContainText("Holdout has been updated");
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("sales over the next");
});

test("a link to another route requests the lazy module in parallel with the main module", async ({ page, site }) => {
  await page.goto("about:blank");
  const requests = Promise.all([interceptRequest(page, "**/holdout-app_bg.wasm"), interceptRequest(page, LAZY_MODULE)]);
  await page.goto(`${site.url}#/lesson/credit/1`, { waitUntil: "commit" });
  for (const download of await requests) await download.continue();
  await expect(page.locator("main.lesson h1")).toBeVisible();
});
