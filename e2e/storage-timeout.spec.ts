import { expect } from "@playwright/test";
import { test } from "./site";
import { getCard } from "./study";

test("a lesson opens though the storage never answers", async ({ page, context, site }) => {
  // An open connection blocks `deleteDatabase`, which blocks every later `open` request.
  await page.evaluate(async () => {
    const openRequest = indexedDB.open("holdout");
    await new Promise((resolve) => openRequest.addEventListener("success", resolve));
    Object.assign(window, { opening: openRequest });
    await new Promise((resolve) => indexedDB.deleteDatabase("holdout").addEventListener("blocked", resolve));
  });
  const secondPage = await context.newPage();
  await secondPage.goto(`${site.url}#/lesson/credit/4`);
  await expect(getCard(secondPage, "At a cut-off of 0.5")).toBeVisible();
});
