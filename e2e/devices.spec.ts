import { expect, type Page } from "@playwright/test";
import { createShopCsv, runExperiment, test } from "./site";
import { createStudy, getCard, getHeadline, getRunButton, runShopStudy } from "./study";

const waitForServiceWorker = (page: Page) => page.waitForFunction(() => navigator.serviceWorker.controller);
const getAssetsDirectory = (page: Page) => page.locator("meta[name=holdout-assets]").getAttribute("content");

test.describe("with the site kept on the device", () => {
  test.use({ serviceWorkers: "allow" });

  test("after one visit it is installable, and works with no network, examples included", async ({ page, site }) => {
    await waitForServiceWorker(page);
    const devtools = await page.context().newCDPSession(page);
    const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
    expect(installabilityErrors.map(({ errorId }) => errorId).filter((id) => id !== "in-incognito")).toEqual([]);
    site.close();
    await page.reload();
    await page.getByRole("button", { name: "Try air passengers" }).click();
    await expect(page.locator(".chart .scatterlayer")).toBeVisible();
  });

  test("a new build under an open tab mixes no files and loses no work", async ({ page, site }) => {
    await waitForServiceWorker(page);
    const oldDirectory = await getAssetsDirectory(page);
    site.deploy();
    // The charts' code has not been loaded yet, and the host no longer has this build's copy.
    await runShopStudy(page);
    await expect(getCard(page, "Forecast and actual").locator(".annotation-text")).toHaveCount(3);
    await expect(page.getByText("Saved on this device")).toBeVisible();

    const requestedDirectories = new Set<string>();
    page.on("request", (request) =>
      requestedDirectories.add(/assets-[^/]+/.exec(request.url())?.[0] ?? `${oldDirectory}-new`),
    );
    await page.reload();
    await expect(getCard(page, "Forecast and actual").locator(".annotation-text")).toHaveCount(3);
    expect([...requestedDirectories]).toEqual([`${oldDirectory}-new`]);
  });
});

test("projector mode enlarges type and lines, and a chart fills the screen", async ({ page }) => {
  await runShopStudy(page);
  const chart = getCard(page, "Forecast and actual");
  const [tick, line] = [chart.locator(".xtick text").first(), chart.locator(".scatterlayer .js-line").first()];
  await expect(tick).toHaveCSS("font-size", "12px");
  await page.getByRole("button", { name: "Projector" }).click();
  await expect(tick).toHaveCSS("font-size", "18px");
  await expect(line).toHaveCSS("stroke-width", "3.9px");
  await chart.getByRole("button", { name: "Full screen" }).click();
  await expect.poll(async () => (await chart.locator(".main-svg").first().boundingBox())?.height).toBeGreaterThan(650);
});

test("a tablet with little memory uses fewer workers", async ({ page }) => {
  await page.addInitScript(() => {
    Object.defineProperties(navigator, { hardwareConcurrency: { value: 8 }, deviceMemory: { value: 1 } });
  });
  await page.reload();
  await runShopStudy(page);
  await page.getByRole("button", { name: "More", exact: true }).click();
  await expect(page.getByRole("button", { name: "2 workers" })).toBeVisible();
});

test("a run goes on when a sleeping tab wakes", async ({ page, site }) => {
  const models = [{ model: "naive" }, { model: "mlp", epochs: 2000 }];
  const experiment = {
    ...createStudy(site.hostFile("shop.csv", createShopCsv())),
    split: { test: 24, refit: "expanding" },
    models,
  };
  const devtools = await page.context().newCDPSession(page);
  const results = runExperiment(page, experiment, { device: "cpu" });
  await expect(page.getByRole("button", { name: "Stop" })).toBeVisible();
  await devtools.send("Page.setWebLifecycleState", { state: "frozen" });
  await devtools.send("Page.setWebLifecycleState", { state: "active" });
  expect((await results).models.mlp?.predictions).toHaveLength(24);
  await expect(getRunButton(page)).toBeVisible();
  await expect(getHeadline(page)).toHaveText(/has the lowest/);
});
