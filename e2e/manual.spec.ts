import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import axe from "axe-core";
import { test } from "./site";

const ROOT = join(import.meta.dirname, "..");
const DOCS = readdirSync(join(ROOT, "docs"))
  .filter((file) => file.endsWith(".md"))
  .map((file) => file.replace(".md", ".html"));
const PAGES = ["index.html", ...DOCS, "licences.html"];

const getTitle = (page: Page) => page.getByRole("heading", { level: 1 });

test("the index lists every page, every link and picture leads somewhere, and nothing is wider than a phone", async ({
  page,
  site,
}) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const [linkTargets, links] = [new Set([site.url]), new Set<string>()];
  for (const file of PAGES) {
    await page.goto(`${site.url}manual/${file}`);
    const contents = await page.evaluate(() => ({
      ids: [...document.querySelectorAll("[id]")].map((element) => `#${element.id}`),
      links: [...document.links].map((link) => link.href),
      broken: [...document.images].filter((image) => image.naturalWidth === 0).map((image) => image.src),
      width: document.documentElement.scrollWidth,
    }));
    expect([contents.broken, contents.width], file).toEqual([[], 360]);
    for (const id of ["", ...contents.ids]) linkTargets.add(page.url() + id);
    for (const link of contents.links) if (link.startsWith(new URL(site.url).origin)) links.add(decodeURI(link));
  }
  expect([...links].filter((link) => !linkTargets.has(link))).toEqual([]);

  await page.getByRole("link", { name: "Manual", exact: true }).click();
  for (const file of DOCS) await expect(page.locator(`main a[href="${file}"]`), file).toHaveCount(1, { timeout: 1000 });
  await page.getByRole("link", { name: "Open Holdout" }).click();
  await expect(page.getByRole("button", { name: "Try air passengers" })).toBeVisible();
});

for (const [colorScheme, width] of [
  ["light", 360],
  ["dark", 1440],
] as const) {
  test(`axe finds nothing in the manual, in the ${colorScheme} at ${width} px`, async ({ page, site }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    // These have every kind of content between them.
    for (const file of ["index.html", "forecasting.html", "tuning.html"]) {
      await page.goto(`${site.url}manual/${file}`);
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() =>
        (window as unknown as { axe: typeof axe }).axe.run({
          preload: false,
          rules: { "target-size": { enabled: true } },
        }),
      );
      expect(
        violations.map((violation) => `${file}: ${violation.id} at ${violation.nodes[0]?.html.slice(0, 160)}`),
      ).toEqual([]);
    }
  });
}

test("the licences credit the data, and give the texts of what the site holds and of nothing else", async ({
  page,
  site,
}) => {
  await page.goto(`${site.url}manual/licences.html`);
  for (const study of readdirSync(join(ROOT, "crates/examples/studies"))) {
    const credit = readFileSync(join(ROOT, "crates/examples/credits", study.replace(".json", ".txt")), "utf8");
    await expect(page.locator("li", { hasText: credit })).toHaveCount(1);
  }
  const getRow = (name: string) => page.locator(`tr:has(code:text-is("${name}"))`);
  const expectedTexts = {
    "plotly.js": "Plotly",
    "@plotly/d3": "Bostock",
    "@fontsource-variable/inter": "SIL OPEN FONT LICENSE",
    calamine: "Johann Tuffe",
    wgpu: "Apache License",
  };
  for (const [name, expectedText] of Object.entries(expectedTexts)) {
    await getRow(name).locator("a").first().click();
    await expect(page.locator(":target + pre")).toContainText(expectedText);
  }
  await expect(getRow("leptos")).toContainText("MIT");
  for (const unshippedPackage of ["clap", "proptest", "xshell", "maplibre-gl", "holdout-fit"])
    await expect(getRow(unshippedPackage)).toHaveCount(0);
});

test.describe("with the site kept on the device", () => {
  test.use({ serviceWorkers: "allow" });

  test("the manual opens with no network, though it was never read", async ({ page, site }) => {
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    const isCached = (file: string) => page.evaluate(async (url) => Boolean(await caches.match(url)), site.url + file);
    expect(await isCached("manual/tutorial-forecast.html")).toBe(true);
    expect(await isCached("manual/images/forecast.png")).toBe(false);
    site.close();
    await page.goto(`${site.url}manual/index.html`);
    await page.getByRole("main").getByRole("link", { name: "Tuning" }).click();
    await expect(getTitle(page)).toHaveText("Tuning");
    await expect(page.getByRole("banner")).toHaveCSS("display", "flex");
  });
});
