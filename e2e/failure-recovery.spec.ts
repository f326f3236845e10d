// A failure must not lose work or present a stale result as current. Worker failures are in workers.spec.ts.

import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, openView, runShopStudy } from "./study";

const getTestSizeField = (page: Page) => page.getByRole("textbox", { name: "Hold out the last" });

async function setTestSize(page: Page, months: number): Promise<void> {
  await goToStep(page, "Split");
  await getTestSizeField(page).fill(String(months));
  await expect(page.getByText(`Last ${months} months held out`)).toBeVisible();
}

/** Buffers the workers' messages until the returned function is called. */
async function pauseWorkerResponses(page: Page): Promise<() => Promise<unknown>> {
  const workers = page.workers();
  const bufferingScript =
    "const [post, held] = [postMessage, []]; postMessage = (...message) => held.push(message); release = () => { postMessage = post; for (const message of held) post(...message) }";
  await Promise.all(workers.map((worker) => worker.evaluate(`{ ${bufferingScript} }`)));
  return () => Promise.allSettled(workers.map((worker) => worker.evaluate("release()")));
}

test("an edit during a run is kept, and the run's results are marked as from before it", async ({ page }) => {
  await runShopStudy(page);
  await setTestSize(page, 18);
  const resumeResponses = await pauseWorkerResponses(page);
  await getRunButton(page).click();
  await expect(page.getByRole("status")).toContainText("do not include your latest edits");
  await goToStep(page, "Split");
  await getTestSizeField(page).fill("12");
  await getTestSizeField(page).blur();
  await expect(page.getByRole("button", { name: "Stop" })).toBeVisible();
  await resumeResponses();

  await expect(page.getByRole("link", { name: "Results" })).toContainText("Out of date");
  await expect(getTestSizeField(page)).toHaveValue("12");
  await goToStep(page, "Results");
  await expect(getHeadline(page)).toContainText("last 18 months");
  await expect(page.getByRole("status")).toContainText("from before your edits");
  await getRunButton(page).click();
  await expect(getHeadline(page)).toContainText("last 12 months");
  await expect(page.getByRole("status")).toHaveCount(0);
});

test("when the storage fills up it says so, keeps what it had, and saves again once there is room", async ({
  page,
  site,
}) => {
  const devtools = await page.context().newCDPSession(page);
  const origin = new URL(site.url).origin;
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 300_000 });
  await runShopStudy(page);
  await expect(page.getByText("Saved on this device")).toBeVisible();

  // Random data, because the browser compresses what it stores.
  const largeCsv = createShopCsv().replace(
    /\n/g,
    (_, offset) => `,${offset < 20 ? "note" : randomBytes(4000).toString("hex")}\n`,
  );
  await page.getByRole("link", { name: "Holdout" }).click();
  await chooseFile(page, "Choose a file", "large.csv", largeCsv);
  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await expect(page.getByRole("alert")).toHaveText("Cannot save on this device");
  await expect(getHeadline(page)).toContainText("has the lowest");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "The whole project" }).click(),
  ]);
  expect((await readFile(await file.path())).length).toBeGreaterThan(400_000);

  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
  await setTestSize(page, 15);
  await expect(page.getByText("Saved on this device")).toBeVisible();
  await page.reload();
  await expect(getTestSizeField(page)).toHaveValue("15");
  await page.getByRole("link", { name: "Holdout" }).click();
  await page.getByRole("list", { name: "Saved work" }).getByRole("button", { name: "Shop" }).click();
  await expect(getCard(page, "Scores")).toContainText("OLS");
});

test("when the network is cut, work on fetched data goes on, and what needs it works once it is back", async ({
  page,
  site,
  context,
}) => {
  await runExperiment(page, createStudy(site.hostFile("shop.csv", createShopCsv())));
  await context.setOffline(true);
  await setTestSize(page, 12);
  await getRunButton(page).click();
  await expect(getHeadline(page)).toContainText("last 12 months");

  await page.getByRole("link", { name: "Holdout" }).click();
  await page.getByRole("button", { name: "Try air passengers" }).click();
  await expect(page.getByRole("alert")).toContainText("network");
  await context.setOffline(false);
  await page.getByRole("button", { name: "Try air passengers" }).click();
  await expect(getHeadline(page)).toContainText("about");
  await expect(page.locator(".chart .scatterlayer")).toBeVisible();

  await page.getByRole("link", { name: "Holdout" }).click();
  await page.getByRole("list", { name: "Saved work" }).getByRole("button", { name: "Shop" }).click();
  await openView(page, "Runs (2)");
});

test("charts that could not be fetched say so, and are drawn once the network is back", async ({ page, context }) => {
  await context.route("**/plotly.js", (route) => route.abort());
  await runShopStudy(page);
  const chart = getCard(page, "Forecast and actual");
  await expect(chart).toContainText("could not be drawn");
  await context.unrouteAll();
  await chart.getByRole("button", { name: "Try again" }).click();
  await expect(chart.locator(".annotation-text")).toHaveCount(3);
});
