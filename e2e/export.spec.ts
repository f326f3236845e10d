import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import { test } from "./site";
import { getCard, openView, runShopStudy } from "./study";

const MODEL_NAME = '=1+1 <img src=x> "$_';

async function readDownload(page: Page, button: Locator): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await download.path());
}

async function openExportOption(card: Locator, name: string): Promise<Locator> {
  await card.getByRole("button", { name: "Download or copy" }).click();
  return card.getByRole("button", { name });
}

test.use({ permissions: ["clipboard-read", "clipboard-write"] });
test.beforeEach(({ page }) => runShopStudy(page, [{ name: MODEL_NAME, model: "mean" }]));

test("a table downloads and copies, and a name in it stays text", async ({ page }) => {
  const table = page.locator("section", { has: page.getByRole("table") }).first();
  const csv = (await readDownload(page, await openExportOption(table, "Download as CSV"))).toString();
  expect(csv).toContain(`"'=1+1 <img src=x> ""$_"`);
  expect(csv).toMatch(/OLS,.*\d\.\d{6}/);
  expect(
    (await readDownload(page, await openExportOption(table, "Download for Excel"))).subarray(0, 2).toString(),
  ).toBe("PK");

  const readClipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await (await openExportOption(table, "Copy as Markdown")).click();
  await expect.poll(readClipboard).toContain(String.raw`=1+1 \<img src=x\> "\$\_`);
  await table.getByRole("button", { name: "Copy as LaTeX" }).click();
  await expect.poll(readClipboard).toContain(String.raw`\begin{tabular}`);
  await page.keyboard.press("Escape");
  await expect(table.getByRole("button", { name: "Download or copy" })).toBeFocused();
});

test("a chart downloads, and shows its numbers", async ({ page }) => {
  await openView(page, "Forecasts");
  const title = await page.locator("section:has(.chart) h2").first().innerText();
  const chart = getCard(page, title).first();
  expect((await readDownload(page, await openExportOption(chart, "Download as PNG"))).subarray(1, 4).toString()).toBe(
    "PNG",
  );
  expect((await readDownload(page, await openExportOption(chart, "Download as SVG"))).toString()).toMatch(
    /^<svg.*OLS/s,
  );
  await (await openExportOption(chart, "Show the data")).click();
  await expect(chart.getByRole("row").nth(1)).toContainText(/20\d\d/);
});

test("the report stands alone", async ({ page, context }) => {
  await page.getByRole("button", { name: "Export", exact: true }).click();
  const html = (await readDownload(page, page.getByRole("button", { name: "A report" }))).toString();
  const report = await context.newPage();
  const requests: string[] = [];
  report.on("request", (request) => requests.push(request.url()));
  await report.setContent(html);
  await expect(report.getByRole("heading", { level: 1 })).toHaveText("Shop");
  await expect(report.getByRole("cell", { name: MODEL_NAME }).first()).toBeVisible();
  await expect(report.getByRole("heading", { name: "Shapley values: OLS" })).toBeVisible();
  const widths = await report
    .getByRole("img")
    .evaluateAll((images) => images.map((image) => (image as HTMLImageElement).naturalWidth));
  expect(widths.length).toBeGreaterThan(2);
  expect(new Set(widths)).toEqual(new Set([880]));
  expect(JSON.parse(await report.locator("pre").innerText()).models).toHaveLength(3);
  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([]);
});

test("the Code button shows both scripts, and packs them with the data", async ({ page }) => {
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: "Code" }).click();
  const script = page.getByRole("region", { name: "The script" });
  await expect(script).toContainText('evaluate_model("OLS", create_recipe(), linear_reg())');
  await page.getByRole("button", { name: "Python" }).click();
  await expect(script).toContainText(String.raw`"=1+1 <img src=x> \"$_"`);
  const zip = await readDownload(page, page.getByRole("button", { name: "Download with the data" }));
  const files = ["study.R", "install.R", "study.py", "requirements.txt", "data.csv", "columns.csv", "holdout.csv"];
  for (const file of files) expect(zip.includes(file), file).toBe(true);
});
