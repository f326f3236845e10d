// Deployments, redirects, HTTP caches and other sites' share links.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { openCoursePage } from "./course-site";
import { chooseFile, createShopCsv, runExperiment, serveSite, test } from "./site";
import { createStudy, getHeadline } from "./study";

const SAMPLE_LINK_PATH = join(import.meta.dirname, "../crates/storage/tests/samples/link-1.txt");

async function importUrl(page: Page, url: string): Promise<void> {
  const address = page.getByRole("textbox", { name: "URL of the file" });
  if (!(await address.isVisible())) await page.getByRole("button", { name: "From a URL" }).click();
  await address.fill(url);
  await address.press("Enter");
}

test("after a deployment, a started embed keeps working and an unstarted one loads the new build", async ({
  browser,
  site,
}) => {
  const frame = `<iframe width="700" height="600" src="${site.url}#/embed/${await readFile(SAMPLE_LINK_PATH, "utf8")}"></iframe>`;
  const course = await openCoursePage(browser, `${frame}<div style="height: 3000px"></div>${frame}`);
  const secondFrame = course.page.locator("iframe").last();
  await expect(course.frame.getByRole("table").first()).toBeVisible();
  await expect(secondFrame.contentFrame().locator("body.embedded")).toBeAttached();
  await expect.poll(() => course.page.workers().length).toBe(0);

  site.deploy();
  await course.frame.getByRole("slider").press("ArrowRight");
  await expect.poll(() => course.page.workers().some((worker) => worker.url().startsWith("blob:"))).toBe(true);
  await expect(course.frame.locator(".outcome")).not.toHaveClass(/faded/);
  await expect(course.frame.getByRole("alert")).toHaveCount(0);

  await secondFrame.scrollIntoViewIfNeeded();
  await expect(secondFrame.contentFrame().getByRole("table").first()).toBeVisible();
  await expect(secondFrame.contentFrame().locator("meta[name=holdout-assets]")).toHaveAttribute("content", /-new$/);
  await course.close();
});

test("a tab that needs a removed asset names the update, and offers to reload", async ({ page, site }) => {
  await page.getByRole("button", { name: "Paste" }).click();
  site.deploy();
  await page.getByRole("button", { name: "Try air passengers" }).click();
  await expect(page.getByRole("alert")).toContainText("Holdout has been updated");
  await page.getByRole("button", { name: "Reload" }).click();
  await expect(page.locator("meta[name=holdout-assets]")).toHaveAttribute("content", /-new$/);
});

test.describe("with the service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("visitors follow a site that has moved", async ({ page, site }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const newSite = await serveSite({ isShared: false });
    site.moveTo(newSite.url);
    await page.goto("about:blank");
    await page.goto(`${site.url}#/hand-ins`);
    await expect(page).toHaveURL(`${newSite.url}#/hand-ins`);
    newSite.close();
  });

  test("the manual of a host that strips .html opens offline at each of its addresses", async ({ page }) => {
    const site = await serveSite({ stripsHtml: true });
    await page.goto(site.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    site.close();
    for (const [path, title] of [
      ["manual", "The Holdout manual"],
      ["manual/", "The Holdout manual"],
      ["manual/tuning", "Tuning"],
      ["manual/files.html", "Files"],
    ] as const) {
      await page.goto(site.url + path);
      await expect(getHeadline(page)).toHaveText(title);
    }
  });
});

test("a reopened link gets changed data past the HTTP cache, says so, and adds no entry", async ({ page, site }) => {
  const hostData = (months: number) =>
    site.hostFile("shop.csv", createShopCsv(months), { "cache-control": "max-age=3600" });
  await runExperiment(page, createStudy(hostData(120)));
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await expect(page.getByText("may truncate links")).toHaveCount(0);

  const openLink = async (expectedSize: string) => {
    await page.goto("about:blank");
    await page.goto(link);
    await expect(page.getByRole("navigation", { name: "Steps" })).toContainText(expectedSize);
    await expect(page.getByRole("link", { name: "Results" })).toContainText("OLS");
    await expect(page.getByText("Saved on this device")).toBeVisible();
  };
  const notice = page.getByText("has changed since this link was made");
  await openLink("120 rows");
  await expect(notice).toHaveCount(0);
  hostData(400);
  await openLink("400 rows");
  await expect(notice).toBeVisible();

  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Put the data in the link").check();
  await expect(page.getByText("may truncate links")).toBeVisible();
  await page.goto(site.url);
  // The author's study and the link's.
  await expect(page.getByRole("list", { name: "Saved work" }).getByRole("listitem")).toHaveCount(2);
});

test("a share link is fetched in its direct form, and a private one gets advice", async ({ page, context, site }) => {
  const responses: Record<string, { contentType: string; body: string }> = {
    "https://raw.githubusercontent.com/o/r/main/shop.csv": { contentType: "text/plain", body: createShopCsv(30) },
    "https://docs.google.com/spreadsheets/d/ID/export?format=csv": { contentType: "text/html", body: "<p>Sign in" },
  };
  // No request leaves the test's own server.
  await context.route(
    (url) => url.origin !== new URL(site.url).origin,
    (route) => {
      const response = responses[route.request().url()];
      return response ? route.fulfill({ ...response, headers: { "access-control-allow-origin": "*" } }) : route.abort();
    },
  );
  await importUrl(page, "https://docs.google.com/spreadsheets/d/ID/edit?usp=sharing");
  await expect(page.getByRole("alert")).toContainText("anyone with the link can view the file");
  await importUrl(page, "https://github.com/o/r/blob/main/shop.csv");
  await expect(getHeadline(page)).toContainText("sales");
});

test("an alert does not follow the reader to another page", async ({ page }) => {
  await chooseFile(page, "Choose a file", "empty.csv", "");
  await expect(page.getByRole("alert")).toContainText("empty.csv");
  await page.getByRole("link", { name: "Collect hand-ins" }).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
});
