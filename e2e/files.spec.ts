import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, goToStep, serveSite, test } from "./site";
import { openView } from "./study";

const getSummary = (page: Page) => page.locator(".reading").getByRole("status");
const getButton = (page: Page, name: string | RegExp) => page.getByRole("button", { name });
const getField = (page: Page, label: string) => page.getByLabel(label, { exact: true }).locator("visible=true").last();

const getColumnRow = (page: Page, name: string) =>
  page.locator(".columns tr", { has: page.getByRole("cell", { name, exact: true }) });

/** Opens a time series from Home, and goes on to its Data step. */
async function exploreFile(page: Page, name: string, content: string | Buffer): Promise<void> {
  await chooseFile(page, "Choose a file", name, content);
  await getButton(page, "Explore the data").click();
}

async function downloadExperiment(page: Page) {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  if (await getButton(page, "The experiment").isVisible()) await getButton(page, "The experiment").click();
  return JSON.parse(await readFile(await (await download).path(), "utf8"));
}

/** A table with no dates, in which `size` is twice `id` and only the class `big` has a high `weight`. */
function createTabularCsv(rowCount: number): string {
  const formatRow = (id: number) => `${id % 4 ? "small" : "big"},${id},${2 * id},${id % 4 ? 1 : 9}.5\n`;
  return `kind,id,size,weight\n${Array.from({ length: rowCount }, (_, index) => formatRow(index + 1)).join("")}`;
}

test("an ambiguous file is asked about as it arrives, and the answer is part of the experiment", async ({ page }) => {
  const days = ["03/04", "01/09", "07/02", "11/05", "02/12", "08/08"].map(
    (day, index) => `${day}/2024,${index * index}`,
  );
  await chooseFile(page, "Choose a file", "visits.csv", `day,visits\n${days.join("\n")}\n`);
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Day first/ })
    .click();
  await getButton(page, "Explore the data").click();
  await expect(getSummary(page)).toContainText("from 7 Feb 2024 to 2 Dec 2024");
  expect((await downloadExperiment(page)).data.read).toEqual({ date_order: "day_first" });

  await getButton(page, "Change how it is read").click();
  await getField(page, "Date format").selectOption("");
  await page
    .getByRole("alert")
    .getByRole("button", { name: /^Month first/ })
    .click();
  await expect(getSummary(page)).toContainText("from 9 Jan 2024 to 5 Nov 2024");
});

test("guesses are shown and overridden, and unread cells are listed with their lines", async ({ page }) => {
  const lines = createShopCsv(40).replaceAll(",", ";").replaceAll(".", ",").split("\n");
  lines[5] = "2010-05-01;oops;-50";
  await exploreFile(page, "shop.txt", `The shop's books\n\n${lines.join("\n")}`);
  await expect(getSummary(page)).toContainText("40 rows and 3 columns, monthly from Jan 2010 to Apr 2013 (semicolon");
  await expect(page.getByRole("region", { name: "1 cell could not be read" })).toContainText("sales8oops");

  await getButton(page, "Change how it is read").click();
  await expect(getField(page, "Header row")).toHaveAttribute("placeholder", "3 (detected)");
  await expect(getField(page, "Separator").locator("option:checked")).toHaveText("Semicolon (detected)");
  await expect(getColumnRow(page, "visits")).toContainText("−50 to");
  await getField(page, "Additional missing-value codes").fill("-50");
  await getField(page, "Last line of data").fill("23");
  await expect(getSummary(page)).toContainText("20 rows");
  await expect(getColumnRow(page, "visits")).toContainText("5%");
});

test("repeated dates and gaps are reported with a choice, and a series is aggregated", async ({ page }) => {
  const lines = createShopCsv(48).split("\n");
  lines[7] = "2010-06-01,1,1";
  await exploreFile(page, "shop.csv", lines.join("\n"));
  await page.getByRole("alert").getByRole("button", { name: "The sum" }).click();
  await expect(page.getByText("The file has no row for 1 month: Jul 2010.")).toBeVisible();
  await getField(page, "Gaps").selectOption("previous");
  await expect(page.getByText("Filled 2 empty cells with the previous value.")).toBeVisible();
  await getField(page, "Frequency").selectOption("quarterly");
  await expect(page.getByRole("heading", { name: "16 rows, 3 columns" })).toBeVisible();
  await openView(page, "Over time");
  await expect(page.getByRole("img", { name: /^Autocorrelation\. / })).toContainText("Lag, in quarters");
});

test("cells are pasted from a spreadsheet", async ({ page }) => {
  await getButton(page, "Paste").click();
  await page.getByLabel("Paste cells here").evaluate(
    (area, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      area.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },
    createShopCsv(36).replaceAll(",", "\t").replaceAll("\n", "\r\n"),
  );
  await expect(page.getByText("36 rows and 3 columns, monthly")).toContainText("from Jan 2010 to Dec 2012");
});

test("a URL is fetched, and one that forbids it is explained", async ({ page, site }) => {
  const crossOriginSite = await serveSite({ isShared: false });
  await getButton(page, "From a URL").click();
  await page.getByLabel("URL of the file").fill(crossOriginSite.hostFile("shop.csv", createShopCsv()));
  await getButton(page, "Fetch").click();
  await expect(page.getByRole("alert")).toContainText("does not allow other sites to read it (CORS)");
  crossOriginSite.close();
  await page.getByLabel("URL of the file").fill(site.hostFile("shop.csv.gz", gzipSync(createShopCsv())));
  await getButton(page, "Fetch").click();
  await expect(page.getByText("120 rows and 3 columns")).toBeVisible();
});

test("what is no table is refused with the reason", async ({ page }) => {
  await chooseFile(page, "Choose a file", "paper.csv", "%PDF-1.7\n");
  await expect(page.getByRole("alert")).toContainText("paper.csv: This is a PDF, not a table.");
  await chooseFile(page, "Choose a file", "empty.csv", "");
  await expect(page.getByRole("alert")).toContainText("empty.csv: The file is empty.");
});

test("a plain table of 300,000 rows is scrolled, filtered, extended and plotted", async ({ page }) => {
  await chooseFile(page, "Choose a file", "things.csv.gz", gzipSync(createTabularCsv(300_000)));
  await goToStep(page, "Data");
  await expect(getColumnRow(page, "id")).toContainText("1 to 300,000, mean 150,00");
  await openView(page, "Rows");
  const rows = page.getByRole("region", { name: "Rows of the table" });
  await expect(rows.locator("tbody tr").first()).toHaveText("1small121.5");
  await rows.evaluate((frame) => frame.scrollTo(0, frame.scrollHeight));
  await expect(rows.locator("tbody tr").last()).toHaveText("300,000big3000006000009.5");
  await expect(rows.locator("tbody tr").last()).toBeInViewport();

  await getField(page, "Keep the rows where").fill("idd <= 100");
  await expect(page.getByRole("group", { name: "Keep the rows where" })).toContainText('no column named "idd"');
  await getField(page, "Keep the rows where").fill("id <= 100");
  await page.getByLabel("Add a transformation").selectOption("Formula");
  await getField(page, "New name").fill("<b>gap</b>");
  await getField(page, "Formula").fill("id - size");
  await openView(page, "Columns");
  await expect(getColumnRow(page, "<b>gap</b>")).toContainText("−100 to −1, mean −50.5");

  await openView(page, "Histogram");
  await getField(page, "Column").selectOption("kind");
  await expect(page.getByRole("img", { name: "kind" })).toContainText("75");
  await openView(page, "Scatter");
  await getField(page, "Y axis").selectOption("<b>gap</b>");
  await getField(page, "X axis").selectOption("size");
  await expect(page.getByText("100 rows with both values. Their correlation is −1.")).toBeVisible();
  await openView(page, "Correlations");
  await expect(page.getByRole("img", { name: "Correlations" }).locator("g.ytick").first()).toHaveText("<b>gap</b>");
  await openView(page, "By class");
  await getField(page, "Classes").selectOption("kind");
  await expect(page.getByRole("img", { name: "Means by kind" }).locator("g.ytick").first()).toHaveText("weight");
});
