import { readFile } from "node:fs/promises";
import { expect, type Page, type Route } from "@playwright/test";
import { chooseFile, createShopCsv, dropFile, goToStep, test } from "./site";
import { openView } from "./study";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

/** A synthetic series with a trend and a seasonal period of `period` rows. */
function createSeriesCsv(dates: string[], period: number): string {
  const computeValue = (row: number) =>
    200 + row / 10 + 30 * Math.sin((2 * Math.PI * row) / period) + 3 * Math.sin(row * row);
  return `date,demand\n${dates.map((date, row) => `${date},${computeValue(row).toFixed(1)}\n`).join("")}`;
}

function createDates(count: number, first: number, step: number): Date[] {
  return Array.from({ length: count }, (_, row) => new Date(first + row * step));
}

const formatDay = (date: Date) => date.toISOString().slice(0, 10);
const monthEnds = Array.from({ length: 60 }, (_, month) => formatDay(new Date(Date.UTC(2019, month + 1, 0))));
const getHeadline = (page: Page) => page.getByRole("heading", { level: 1 });

const getTable = (page: Page) => page.getByRole("region", { name: "Forecast", exact: true });
/** The row above the total. */
const getLastStep = (page: Page) => getTable(page).getByRole("row").nth(-2);
const clickButton = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

async function readDownload(page: Page, button: string): Promise<Buffer> {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).click();
  return readFile(await (await download).path());
}

async function downloadCsvRows(page: Page): Promise<string[][]> {
  await page.getByRole("button", { name: "Download", exact: true }).click();
  const lines = (await readDownload(page, "CSV file")).toString().trim().split("\n");
  await page.keyboard.press("Escape");
  return lines.map((line) => line.split(","));
}

const weekdays = createDates(180, Date.UTC(2024, 0, 1), DAY_MS).filter((date) => date.getUTCDay() % 6 !== 0);
const hours = createDates(24 * 30, Date.UTC(2024, 2, 1), HOUR_MS).map((date) => date.toISOString().slice(0, 16));
const calendars = [
  {
    name: "monthly",
    file: createSeriesCsv(monthEnds, 12),
    steps: 12,
    next: ["2024-01-31", "2024-02-29"],
    duration: "12 months",
  },
  {
    name: "business-daily",
    file: createSeriesCsv(weekdays.map(formatDay), 5),
    steps: 20,
    next: ["2024-07-01", "2024-07-02"],
    duration: "4 weeks",
  },
  {
    name: "hourly",
    file: createSeriesCsv(hours, 24),
    steps: 48,
    next: ["2024-03-31 00:00:00", "2024-03-31 01:00:00"],
    duration: "48 hours",
  },
];

for (const { name, file, steps, next, duration } of calendars) {
  test(`a dropped ${name} file is forecast on its own calendar, and downloads`, async ({ page }) => {
    await dropFile(page, `${name}.csv`, file);
    await expect(getHeadline(page)).toHaveText(new RegExp(`^demand over the next ${duration}: about [\\d,]+$`));
    await expect(page.getByText(/^In \d+ backtests, its average error was/)).toBeVisible();
    await expect(page.locator(".chart .scatterlayer .trace").first()).toBeVisible();

    const [headings, ...rows] = await downloadCsvRows(page);
    expect(headings).toEqual(["date", "forecast", "lower80", "upper80", "lower95", "upper95"]);
    expect(rows).toHaveLength(steps);
    expect(rows.slice(0, 2).map((row) => row[0])).toEqual(next);
    const displayedValue = getTable(page).getByRole("cell").nth(1);
    await expect(displayedValue).toHaveText(Number(rows[0]?.[1]).toFixed(1));
  });
}

test("the example comes as a workbook, a picture and cells, and opens in the workbench", async ({ page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByRole("button", { name: "Try air passengers" }).click();
  await page.getByLabel("Horizon").selectOption("24 months");
  await expect(getHeadline(page)).toContainText("over the next 24 months");
  const forecastHeadline = await getHeadline(page).innerText();

  await page.getByRole("button", { name: "Download", exact: true }).click();
  expect((await readDownload(page, "Excel workbook")).includes("xl/worksheets/sheet1.xml")).toBe(true);
  expect((await readDownload(page, "Chart as PNG")).subarray(1, 4).toString()).toBe("PNG");
  await page.getByRole("button", { name: "Copy the cells" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^date\tforecast.*\n1961-01-01\t4\d\d\./);
  await page.keyboard.press("Escape");

  const details = {
    Backtest: "Backtest scores",
    "Trend and seasonality": "The yearly seasonal pattern",
    Growth: "Growth compared with a year earlier",
    Residuals: "Autocorrelation of the residuals",
    "Method and notes": "Method",
  };
  for (const [name, title] of Object.entries(details)) {
    await page.getByRole("button", { name, exact: true }).click();
    await expect(page.getByRole("heading", { name: title })).toBeVisible();
  }

  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await openView(page, "Forecasts", "Future forecast");
  await expect(page.getByRole("heading", { name: forecastHeadline })).toBeVisible();
  await goToStep(page, "Models");
  await expect(page.locator(".items").getByText("Automatic forecast").first()).toBeVisible();
});

test("an incomplete last month is left out, included, ignored and brought back", async ({ page }) => {
  await dropFile(page, "sales.csv", `${createSeriesCsv(monthEnds, 12)}2024-01-31,40\n`);
  await page.getByRole("button", { name: "Include it: Jan 2024 is incomplete, so it is left out" }).click();
  const anomaly = page.getByRole("listitem").filter({ hasText: "Jan 2024, may be incomplete" });
  await anomaly.getByRole("button", { name: "Ignore this period" }).click();
  await expect(getLastStep(page)).toContainText("Dec 2024");
  await page.getByRole("button", { name: "Undo: Ignoring Jan 2024" }).click();
  await expect(getLastStep(page)).toContainText("Jan 2025");
});

test("another column is one choice away, and all of them one click", async ({ page }) => {
  await dropFile(page, "shop.csv", createShopCsv(60));
  await expect(page.getByText("Not used: visits.")).toBeVisible();
  await page.getByLabel("Column", { exact: true }).selectOption("visits");
  await expect(getHeadline(page)).toContainText("visits over");
  await page.getByRole("button", { name: "All columns" }).click();
  const lines = (await readDownload(page, "CSV file")).toString().trim().split("\n");
  expect(lines.slice(1).map((line) => line.split(",")[0])).toEqual([
    ...Array(12).fill("sales"),
    ...Array(12).fill("visits"),
  ]);
});

test("numbers without dates are forecast, and a plain table is asked for its target", async ({ page }) => {
  await dropFile(page, "numbers.csv", createSeriesCsv(monthEnds, 12).replace(/^.*,/gm, ""));
  await expect(getLastStep(page)).toContainText("row 72");
  await dropFile(page, "birds.csv", "kind,length,weight\nwren,9,10\nwren,10,11\nrobin,14,18\nrobin,13,20\n");
  await expect(page.getByText("Which column do you want to predict?")).toBeVisible();
});

test("too few rows get a reason", async ({ page }) => {
  await dropFile(page, "short.csv", createSeriesCsv(monthEnds.slice(0, 3), 12));
  await expect(page.getByRole("alert")).toContainText("At least 4 are needed");
});

test("rows that share a date are combined as the user says", async ({ page }) => {
  await dropFile(page, "orders.csv", createSeriesCsv([...monthEnds, ...monthEnds], 12));
  await page.getByRole("button", { name: "Add them up" }).click();
  await expect(getHeadline(page)).toHaveText(/12 months: about [45],\d\d\d/);
});

test("a horizon that is no whole number stays in its field, with the reason", async ({ page }) => {
  await dropFile(page, "sales.csv", createSeriesCsv(monthEnds, 12));
  await page.getByRole("button", { name: "Change" }).click();
  const field = page.getByLabel("Periods to forecast");
  await field.fill("2.5");
  await field.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("Enter a whole number of at least 1.");
  await expect(field).toHaveValue("2.5");
  await field.fill("2");
  await field.press("Enter");
  await expect(getHeadline(page)).toContainText("over the next 2 months");
  await expect(page.getByRole("alert")).toHaveCount(0);

  await page.getByLabel("Headline").selectOption("level");
  await expect(getHeadline(page)).toHaveText(/^demand should be about [\d.]+ in Feb 2024$/);
});

test("cells that a chosen decimal mark leaves unread are pointed out", async ({ page }) => {
  await dropFile(page, "sales.csv", createSeriesCsv(monthEnds, 12).replace(/\.\d\n(?!2023-0[45])/g, "\n"));
  await page.getByRole("button", { name: "Change" }).click();
  await page.getByLabel("Decimal mark").selectOption("comma");
  await page.getByText("2 cells could not be read").click();
  await expect(page.getByRole("region", { name: "Unreadable cells" }).getByRole("row")).toHaveCount(3);
});

test("Home does not show on the way to the workbench", async ({ page }) => {
  await dropFile(page, "sales.csv", createSeriesCsv(monthEnds, 12));
  await expect(getHeadline(page)).toContainText("demand over");
  const addedClassNames = await page.evaluateHandle(() => {
    const classNames: string[] = [];
    const recordClassName = (node: Node) => node instanceof Element && classNames.push(node.className);
    new MutationObserver((mutations) =>
      mutations.flatMap((mutation) => [...mutation.addedNodes]).map(recordClassName),
    ).observe(document.body, {
      childList: true,
    });
    return classNames;
  });
  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await expect(getHeadline(page)).toContainText("has the lowest");
  expect(await addedClassNames.jsonValue()).toContain("workbench");
  expect(await addedClassNames.jsonValue()).not.toContain("home");
});

test("a file that is dropped while the page loads is forecast once it has", async ({ page }) => {
  const interceptedRoute = new Promise<Route>((resolve) => page.route("**/holdout-app_bg.wasm", resolve));
  await page.reload({ waitUntil: "commit" });
  const download = await interceptedRoute;
  await dropFile(page, "shop.csv", createShopCsv(), "#splash");
  await download.continue();
  await expect(page.locator(".chart .scatterlayer").first()).toBeVisible();
});

test("readings by the quarter of an hour are summed by day", async ({ page }) => {
  const formatRow = (_: unknown, index: number) =>
    `${new Date(Date.UTC(2024, 0, 1) + index * 900_000).toISOString().slice(0, 16)},2`;
  await chooseFile(
    page,
    "Choose a file",
    "meter.csv",
    ["time,kWh", ...Array.from({ length: 96 * 20 + 9 }, formatRow)].join("\n"),
  );
  await page.getByRole("button", { name: "Change" }).click();
  await page.getByRole("combobox", { name: "Frequency" }).selectOption("daily");
  await page.getByRole("combobox", { name: "Aggregate with" }).selectOption("sum");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("kWh over the next 10 days: about 1,920");
});

/** Twenty weeks of £400 a day, with £200 more in a promotion and £50 less for each £1 of the price. Two weeks are planned. */
function createPromotionCsv(): string {
  const rows = createDates(154, Date.UTC(2024, 0, 1), DAY_MS).map((date, day) => {
    const isPromoted = day < 140 ? Math.sin(day * day * 0.7) > 0.6 : day < 143;
    const price = day < 140 ? 10 + Math.round(Math.sin(day * day * 1.3)) : 10;
    const revenue =
      400 + 200 * Number(isPromoted) - 50 * (price - 10) + 5 * Math.sin(day * day * 1.9) + (day === 20 ? 900 : 0);
    return [formatDay(date), day < 140 ? `£${revenue.toFixed(2)}` : "", Number(isPromoted), `£${price}.00`].join(",");
  });
  return ["date,Revenue,Promotion,Price", ...rows].join("\n");
}

async function expectTotal(page: Page, expected: number): Promise<void> {
  const readTotal = async () => Number((await getHeadline(page).innerText()).replace(/^.*£|,/g, ""));
  await expect.poll(async () => Math.abs((await readTotal()) - expected)).toBeLessThan(90);
}

test("a scenario is drawn beside the base forecast, downloaded, and kept on reload and in a link", async ({
  page,
  browser,
}) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await dropFile(page, "shop.csv", createPromotionCsv());
  await expectTotal(page, 6200);
  await expect(page.locator(".summary-cards")).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("row", { name: /^Price/ })).toContainText(/−£[45]\d[\d.]* per £1/);
  await expect(page.getByRole("list", { name: "Worth a look" })).toBeHidden();

  await clickButton(page, "3 days: edit the future values of Promotion");
  await page.getByRole("checkbox", { name: "Sat 25 May 2024" }).check();
  await expectTotal(page, 6400);
  await expect(page.locator(".legendtext")).toContainText(["Scenario", "Base forecast"]);
  await expect(page.locator(".chart")).toBeInViewport({ ratio: 1 });
  await clickButton(page, "All on");
  await expectTotal(page, 8400);
  await clickButton(page, "All off");
  await expectTotal(page, 5600);
  await clickButton(page, "Reset");
  await expectTotal(page, 6200);

  await page.getByRole("combobox", { name: "Future values of" }).selectOption("Price");
  await page.getByLabel("Every day").fill("11");
  await page.keyboard.press("Enter");
  await page.getByLabel("Mon 20 May 2024").fill("9");
  await page.keyboard.press("Enter");
  await clickButton(page, "Done");
  await expectTotal(page, 5600);
  await expect(page.getByRole("button", { name: /^£9 to £11/ })).toBeVisible();
  const [headings, firstRow] = await downloadCsvRows(page);
  expect([headings?.slice(-2), firstRow?.at(-1)]).toEqual([["base_forecast", "Price"], "9"]);

  await clickButton(page, "Share");
  await page.getByLabel("Put the data in the link").check();
  const readerPage = await browser.newPage();
  await readerPage.goto(await page.getByRole("dialog").locator("textarea").inputValue());
  await expectTotal(readerPage, 5600);
  await readerPage.close();
  await page.reload();
  await expect(page.getByText("Without your scenario, the forecast is about")).toBeVisible();
  await clickButton(page, "Undo: Scenario for Price");
  await expectTotal(page, 6200);

  await clickButton(page, "Unusual values");
  await expect(page.getByRole("list", { name: "Unusual values" })).toContainText("on Sun 21 Jan 2024 is unusual");
});

test.describe("in a German browser", () => {
  test.use({ locale: "de-DE" });

  test("the country, interval levels and events are set under Change", async ({ page }) => {
    const eventDays = [12, 13, 47, 80, 81, 110];
    const rows = createDates(140, Date.UTC(2024, 0, 1), DAY_MS).map(
      (date, day) =>
        `${formatDay(date)},${(100 + 3 * Math.sin(day * day) + (eventDays.includes(day) ? 60 : 0)).toFixed(1)}`,
    );
    await dropFile(page, "shop.csv", ["date,sales", ...rows].join("\n"));
    await expect(page.getByRole("list", { name: "Assumptions" })).toContainText("Germany");
    await clickButton(page, "Change");
    await expect(page.getByRole("combobox", { name: "Public holidays" })).toHaveValue("DE");
    await page.getByRole("combobox", { name: "Public holidays" }).selectOption("None");
    await expect(page.getByRole("list", { name: "Assumptions" })).toBeHidden();

    await page.getByLabel("Additional interval levels").fill("50, 150");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("150");
    await page.getByLabel("Additional interval levels").fill("50");
    await page.keyboard.press("Enter");
    await expect(getTable(page).getByRole("columnheader", { name: "50% interval" })).toBeAttached();

    await clickButton(page, "Add the event");
    await expect(page.getByRole("alert")).toHaveText("Enter a name for the event.");
    await page.getByLabel("Event name").fill("Fair");
    const ranges = ["2024-01-13 2024-01-14", "2024-02-17", "2024-03-21 2024-03-22", "2024-04-20", "2024-06-01"];
    for (const [firstDay = "", lastDay = ""] of ranges.map((range) => range.split(" "))) {
      await page.getByLabel("First day").fill(firstDay);
      await page.getByLabel("Last day").fill(lastDay);
      await clickButton(page, "Add the event");
    }
    const driver = page.getByRole("row", { name: /^Fair/ });
    await expect(driver).toContainText(/\+[56]\d[\d.]* a day\s*1 day/);
    await clickButton(page, "Remove Fair: 2024-06-01");
    await expect(driver).toContainText("none");
  });
});
