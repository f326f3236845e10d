import { basename } from "node:path";
import { test as base, type Page } from "@playwright/test";
import { LESSONS } from "./lessons";
import { recordMetrics, sum, toMegabytes } from "./metrics";
import { installProbe } from "./probe";
import { startThrottledServer, type ThrottledServer } from "./throttled-server";

const test = base.extend<object, { host: ThrottledServer }>({
  host: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const host = await startThrottledServer();
      await use(host);
      host.close();
    },
    { scope: "worker" },
  ],
});

// The service worker's precaching shares the bandwidth, as it does for a user.
test.use({ serviceWorkers: "allow" });
test.beforeEach(({ page }) => page.addInitScript(installProbe));

const getPageTime = (page: Page) => page.evaluate(() => performance.now());

/** Opens `url` with an empty cache, and returns the time at which the selector `heading` first matched. */
async function openSite(page: Page, url: string, heading: string): Promise<number> {
  await page.goto(url, { waitUntil: "commit" });
  return (await page.waitForFunction((selector) => document.querySelector(selector) && performance.now(), heading))
    .jsonValue()
    .then(Number);
}

async function recordVisit(
  page: Page,
  { sent }: ThrottledServer,
  headingTime: number,
  renderedTime: number,
): Promise<void> {
  const { origin, paint, started, fit } = await page.evaluate(() => ({
    origin: performance.timeOrigin,
    paint: performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
    started: window.probe.started,
    fit: window.probe.tasks.find(({ kind }) => kind === "Fit")?.start,
  }));
  const getChunksSentBy = (end = 0) => sent.filter(({ time }) => time >= origin && time <= origin + end);
  const sumMegabytes = (chunks: ThrottledServer["sent"]) => toMegabytes(sum(chunks.map(({ bytes }) => bytes)));
  const largest = [...new Set(getChunksSentBy(renderedTime).map(({ path }) => path))]
    .map((path) => ({ path, size: sumMegabytes(getChunksSentBy(renderedTime).filter((chunk) => chunk.path === path)) }))
    .filter(({ size }) => size > 0.1);
  recordMetrics(
    { title: "A first visit at 10 Mbit/s (ms from the address; MB gzipped)" },
    {
      "first paint": paint,
      heading: headingTime,
      interactive: started,
      "first fit": fit,
      "all drawn": renderedTime,
      "MB to interactive": sumMegabytes(getChunksSentBy(started)),
      "MB to first fit": fit && sumMegabytes(getChunksSentBy(fit)),
      "MB to all drawn": sumMegabytes(getChunksSentBy(renderedTime)),
      "of which": largest.map(({ path, size }) => `${basename(path)} ${size.toFixed(2)}`).join(", "),
    },
  );
}

async function waitForResults(page: Page): Promise<number> {
  await page.waitForFunction(() => window.probe.tasks.some(({ kind }) => kind === "Fit"));
  return page.evaluate(() => window.probe.waitUntilIdle());
}

test("Home", async ({ page, host }) => {
  const headingTime = await openSite(page, host.url, "main h1");
  await page.waitForFunction(() => window.holdout);
  await recordVisit(page, host, headingTime, await getPageTime(page));
});

test("Home, and at once the air passengers", async ({ page, host }) => {
  const headingTime = await openSite(page, host.url, "main h1");
  await page.waitForFunction(() => window.holdout);
  await page.getByRole("button", { name: "Try air passengers" }).click();
  await recordVisit(page, host, headingTime, await waitForResults(page));
});

for (const { id } of LESSONS) {
  test(`a link to the lesson ${id}`, async ({ page, host }) => {
    const headingTime = await openSite(page, `${host.url}#/lesson/${id}/1`, "main.lesson h1");
    await recordVisit(page, host, headingTime, await waitForResults(page));
  });
}
