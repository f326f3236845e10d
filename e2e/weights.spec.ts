import { dirname } from "node:path";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, dropFile, runExperiment, test } from "./site";
import { HAS_WEIGHTS, HUB_FILE_PATH, hostWeights, listShardPaths, SKIP_REASON } from "./weights-host";

if (!HAS_WEIGHTS) console.warn(`SKIPPED weights.spec.ts: ${SKIP_REASON}.`);
test.skip(!HAS_WEIGHTS, SKIP_REASON);

const getPrompt = (page: Page) => page.getByRole("region", { name: "Chronos-2", exact: true });
const clickInPrompt = (page: Page, name: string) => getPrompt(page).getByRole("button", { name, exact: true }).click();
const getButton = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

const createChronosStudy = (source: string) => ({
  data: { source, time: "month" },
  target: { column: "sales" },
  split: { test: 1 },
  models: [{ model: "naive" }, { name: "pretrained", model: "chronos" }],
});

async function reloadPage(page: Page): Promise<void> {
  await page.reload();
  await page.waitForFunction(() => window.holdout);
}

async function expectCombinedForecast(page: Page): Promise<void> {
  // The wait includes the rest of the download and the whole backtest.
  await expect(page.locator(".trust")).toContainText("Adding Chronos-2", { timeout: 120_000 });
  await expect(page.locator("main.quick")).toHaveAttribute("aria-busy", "false");
}

test.describe("with the site kept on the device", () => {
  test.use({ serviceWorkers: "allow" });

  test("a download from the site stops, fails, resumes after a reload, and works offline", async ({ page, site }) => {
    test.slow();
    const host = hostWeights(site, { hasModels: true });
    const requestedUrls: string[] = [];
    page.context().on("request", (request) => requestedUrls.push(request.url()));
    await reloadPage(page);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await dropFile(page, "shop.csv", createShopCsv(60));
    const offer = getButton(page, "Try Chronos-2 (120 MB, once)");
    await expect(offer).toBeVisible();
    const headline = page.getByRole("heading", { level: 1 });
    const ordinaryHeadline = await headline.innerText();
    expect(requestedUrls.filter((url) => /extended-|\/models\/|\/hub\//.test(url))).toEqual([]);

    host.fault = { name: "int8-04-of-25.safetensors", kind: "stall" };
    await offer.click();
    await expect(getPrompt(page)).toContainText("15 MB of 120 MB");
    await expect(getPrompt(page).getByRole("link", { name: "Apache-2.0 licence" })).toBeVisible();
    await clickInPrompt(page, "Stop");

    host.fault = { name: "int8-13-of-25.safetensors", kind: "cut" };
    await clickInPrompt(page, "Resume (106 MB left)");
    await expect(getPrompt(page).getByRole("alert")).toContainText("Check your connection");
    await expect(headline).toHaveText(ordinaryHeadline);

    await reloadPage(page);
    host.requests = [];
    host.fault = { name: "int8-14-of-25.safetensors", kind: "damage" };
    await clickInPrompt(page, "Resume (63 MB left)");
    await expect(getPrompt(page).getByRole("alert")).toContainText("int8-14-of-25.safetensors is damaged");
    await expect(headline).toHaveText(ordinaryHeadline);
    host.fault = undefined;
    await clickInPrompt(page, "Resume (58 MB left)");
    await expectCombinedForecast(page);
    await expect(getPrompt(page)).toBeHidden();
    const shardNumbers = host.requests.map(({ name }) => Number(name.split("-")[1]));
    expect(shardNumbers).toEqual([13, 14, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]);

    // The choice is remembered for another file.
    site.close();
    await page.goto(site.url);
    await page.waitForFunction(() => window.holdout);
    await dropFile(page, "other.csv", createShopCsv(66));
    await expectCombinedForecast(page);
    await getButton(page, "Turn off Chronos-2").click();
    await expect(page.locator(".trust p", { hasText: "Chronos-2" })).toHaveCount(0);

    await getButton(page, "About Chronos-2's weights").click();
    await clickInPrompt(page, "Delete the weights");
    await expect(getPrompt(page).getByRole("button", { name: "Download (120 MB)" })).toBeVisible();
    await clickInPrompt(page, "Close");
    await reloadPage(page);
    await expect(offer).toBeVisible();
    await expect(getPrompt(page)).toBeHidden();
  });
});

test("a study waits for the weights, which come from the hub or from the hub's file", async ({ page, site }) => {
  const host = hostWeights(site, { hasModels: false });
  await reloadPage(page);
  const experiment = createChronosStudy(site.hostFile("shop.csv", createShopCsv(30)));
  const declinedRun = runExperiment(page, experiment);
  await clickInPrompt(page, "Continue without it");
  expect((await declinedRun).notes.join()).toContain("Chronos-2's weights are not on this device");

  const run = runExperiment(page, experiment);
  await chooseFile(page, "Choose files", "model.safetensors", "not the weights");
  await expect(getPrompt(page).getByRole("alert")).toContainText("it has 15 bytes instead of 477930472");
  expect(host.requests).toEqual([]);
  host.fault = { name: "model.safetensors", kind: "damage" };
  await clickInPrompt(page, "Download (478 MB)");
  await expect(getPrompt(page).getByRole("alert")).toContainText("its SHA-256 hash does not match");

  host.fault = { name: "model.safetensors", kind: "stall", megabytes: 60 };
  await clickInPrompt(page, "Download (478 MB)");
  await expect(getPrompt(page)).toContainText("60 MB of 478 MB");
  await clickInPrompt(page, "Stop");
  host.fault = { name: "model.safetensors", kind: "cut" };
  await clickInPrompt(page, "Resume (421 MB left)");
  await expect(getPrompt(page).getByRole("alert")).toContainText("Check your connection");
  // The start of the fourth shard in the hub's file.
  expect(host.requests.at(-1)?.offset).toBe(56_658_280);

  await page.getByLabel("Choose files").setInputFiles(HUB_FILE_PATH);
  // `sales` is 100 plus noise of at most 9.
  expect((await run).models.pretrained?.predictions).toEqual([expect.closeTo(100, -1.3)]);
  await expect(getPrompt(page)).toBeHidden();
  await getButton(page, "More").click();
  await page.getByRole("button", { name: "Compute" }).click();
  await getButton(page, "Chronos-2's weights").click();
  await expect(getPrompt(page)).toContainText("The weights are on this device (120 MB)");
  await expect(getPrompt(page)).toBeFocused();
});

/** Cuts the encoder after its first block, by renaming a tensor of the second in the weights that workers receive. */
function truncateEncoder(): void {
  const postMessage = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (this: Worker, message: unknown, ...options: unknown[]) {
    if (message instanceof ArrayBuffer) {
      const header = new Uint8Array(message, 0, 100);
      const offset = String.fromCharCode(...header).indexOf("block.1.layer.0.layer_norm");
      if (offset >= 0) header[offset] = "_".charCodeAt(0);
    }
    Reflect.apply(postMessage, this, [message, ...options]);
  };
}

test("with the weights from a chosen directory, one encoder block matches on WebGPU", async ({ page, site }) => {
  // The adapter is emulated in software, where all twelve blocks take many minutes.
  test.slow();
  await page.addInitScript(truncateEncoder);
  hostWeights(site, { hasModels: false });
  await reloadPage(page);
  const experiment = createChronosStudy(site.hostFile("shop.csv", createShopCsv(15)));
  const cpuRun = runExperiment(page, experiment, { device: "cpu" });
  await page.getByLabel("Choose files").setInputFiles(listShardPaths().slice(1));
  await expect(getPrompt(page).getByRole("alert")).toContainText("int8-01-of-25.safetensors is not among");
  await page.getByLabel("Choose a folder").setInputFiles(dirname(HUB_FILE_PATH));
  const [cpuPrediction = Number.NaN] = (await cpuRun).models.pretrained?.predictions ?? [];

  const onGpu = await runExperiment(page, experiment, { device: "gpu" });
  expect(onGpu.run.device, onGpu.notes.join()).toBe("gpu");
  expect(onGpu.models.pretrained?.predictions).toEqual([expect.closeTo(cpuPrediction, 1)]);
});
