import { expect, type Page } from "@playwright/test";
import { chooseFile, goToStep, test } from "./site";
import { getHeadline, getRunButton } from "./study";

const DAY_MS = 86_400_000;

const getAssumptions = (page: Page) => page.getByRole("list", { name: "Assumptions" }).getByRole("listitem");
/** The row above the total in the table of the forecast. */
const getLastDay = (page: Page) => page.getByRole("region", { name: "Forecast", exact: true }).getByRole("row").nth(-2);
const generateNoise = (row: number, salt: number) => (Math.sin(row * row * salt) + 1) / 2;
const formatDay = (day: number) => new Date(Date.UTC(2024, 0, 1) + day * DAY_MS).toISOString().slice(0, 10);

/** Twenty weeks with five orders of 20 on each day but Sundays and 10 January, and one order on the Monday after. */
function createOrderLog(): string {
  const days = Array.from({ length: 140 }, (_, day) => day).filter((day) => day % 7 !== 6 && day !== 9);
  const orders = days.flatMap((day) =>
    [0, 1, 2, 3, 4].map((order) => {
      const minute = String(Math.floor(59 * generateNoise(5 * day + order, 0.7))).padStart(2, "0");
      return `A${day}-${order},${formatDay(day)} ${10 + 2 * order}:${minute}:00,${order < 2 ? "North" : "South"},20`;
    }),
  );
  return ["Invoice,Date,Store,Amount", ...orders, `A140-0,${formatDay(140)} 09:05:00,North,20`].join("\n");
}

/** Customers who leave if their tenure is under 20 months. */
function createCustomerTable(): string {
  const rows = Array.from({ length: 200 }, (_, row) => {
    const tenure = Math.floor(60 * generateNoise(row, 1.9));
    const contract = generateNoise(row, 2.3) > 0.5 ? "Monthly" : "Yearly";
    return `${formatDay(Math.floor(90 * generateNoise(row, 0.7)))},${tenure},${contract},${tenure < 20 ? "Y" : "N"}`;
  });
  return ["signup_date,tenure,Contract,Churn", ...rows].join("\n");
}

async function predictColumn(page: Page, column: string): Promise<void> {
  await expect(page.getByText("Which column do you want to predict?")).toBeVisible();
  await page.getByRole("combobox", { name: "Predict", exact: true }).selectOption(column);
  await expect(getRunButton(page)).toHaveText(/about/);
  await getRunButton(page).click();
}

test("an order log is summed by day, and each assumption is changed and restored by a click", async ({ page }) => {
  await chooseFile(page, "Choose a file", "orders.csv", createOrderLog());
  await expect(getHeadline(page)).toHaveText(/^Amount over the next 4 weeks: about 2,[34]\d\d$/);
  await expect(getAssumptions(page)).toContainText([
    "Closed on Sundays",
    "Amount summed by day",
    "1 day with no rows counts as 0",
    "20 May 2024 is incomplete, so it is left out",
  ]);

  await page.getByRole("button", { name: /^Include it/ }).click();
  await expect(getLastDay(page)).toContainText("17 Jun 2024");
  await page.getByRole("button", { name: "Undo: Incomplete last period: keep" }).click();
  await expect(getLastDay(page)).toContainText("15 Jun 2024");

  await page.getByRole("button", { name: /^Always open/ }).click();
  await expect(getLastDay(page)).toContainText("16 Jun 2024");
  await page.getByRole("button", { name: "Undo: Closed days and hours: keep" }).click();
  await expect(getLastDay(page)).toContainText("15 Jun 2024");
  await page.getByRole("button", { name: /^Treat as missing/ }).click();
  await expect(getHeadline(page)).toHaveText("Amount over the next 4 weeks: about 2,400");
  await page.getByRole("button", { name: /^Average instead/ }).click();
  await expect(getHeadline(page)).toHaveText("Amount should be about 20 on Sat 15 Jun 2024");

  await page.getByLabel("Aggregation").selectOption("summed by week");
  await expect(getHeadline(page)).toHaveText(/over the next 10 weeks: about (6,0|5,9)\d\d/);
  await page.reload();
  await expect(page.getByLabel("Aggregation")).toHaveValue("summed by week");
});

test("a change in the Data step reaches the quick forecast", async ({ page }) => {
  await chooseFile(page, "Choose a file", "orders.csv", createOrderLog());
  await page.getByRole("button", { name: /^Treat as missing/ }).click();
  await expect(getHeadline(page)).toContainText("about 2,400");
  const filterStore = async (store: string) => {
    await page.getByRole("button", { name: "Explore the data" }).click();
    await page.getByRole("textbox", { name: "Keep the rows where" }).fill(`Store = "${store}"`);
    await expect(page.getByText(/The filter keeps/)).toBeVisible();
  };

  await filterStore("South");
  await page.goBack();
  await expect(getHeadline(page)).toContainText("about 1,440");
  await page.getByRole("button", { name: 'Undo: Rows where Store = "South"' }).click();
  await expect(getHeadline(page)).toContainText("about 2,400");

  await filterStore("North");
  await page.getByRole("button", { name: "Quick forecast of this data" }).click();
  await expect(getHeadline(page)).toContainText("about 960");
});

test("a customer table with dates is a table, whose positive class is Y", async ({ page }) => {
  await chooseFile(page, "Choose a file", "customers.csv", createCustomerTable());
  await predictColumn(page, "Churn");
  await expect(getHeadline(page)).toHaveText(/^Logistic regression has the highest .* test rows/);
  await expect(page.getByText('Positive class: "Y".')).toBeVisible();
});

test("a table can be forecast over time, and a series can be opened as a table", async ({ page }) => {
  await chooseFile(page, "Choose a file", "customers.csv", createCustomerTable());
  await page.getByRole("button", { name: "Forecast it over time instead" }).click();
  await page.getByRole("button", { name: "Average them" }).click();
  await expect(getHeadline(page)).toContainText("tenure should be about");

  await page.getByRole("button", { name: "Change", exact: true }).click();
  await page.getByRole("button", { name: "This is not a time series" }).click();
  await predictColumn(page, "tenure");
  await expect(getHeadline(page)).toHaveText(/^Least squares has the lowest RMSE on the 50 test rows/);
});

test("a study's verdict lists a copy of the target, which one click keeps", async ({ page }) => {
  const rows = Array.from({ length: 120 }, (_, row) => {
    const cents = Math.round(5000 * generateNoise(row, 0.7));
    return `${cents / 100},${cents},${generateNoise(row, 1.9)}`;
  });
  await chooseFile(page, "Choose a file", "prices.csv", ["price,cents,x", ...rows].join("\n"));
  await predictColumn(page, "price");
  await expect(getAssumptions(page)).toHaveText([/^cents is a copy of the target, so it is left out/]);
  await page.getByRole("button", { name: /^Keep it/ }).click();
  await expect(getAssumptions(page)).toHaveCount(0);
  await expect(getHeadline(page)).toContainText("and significantly beats Mean");
});

test("a tree that is added to a trending study learns the difference", async ({ page }) => {
  const rows = Array.from({ length: 120 }, (_, day) => `${formatDay(day)},${100 + 5 * day + generateNoise(day, 0.7)}`);
  await chooseFile(page, "Choose a file", "growth.csv", ["date,users", ...rows].join("\n"));
  await page.getByRole("button", { name: "Open in the workbench" }).click();
  await expect(getHeadline(page)).toContainText("has the lowest");
  await goToStep(page, "Models");
  await page.getByLabel("Add a model").selectOption("Boosted trees");
  await getRunButton(page).click();
  await expect(getAssumptions(page)).toHaveText([/^The target has a trend, so it is differenced for/]);
  await page.getByRole("button", { name: /^Do not difference it/ }).click();
  await expect(getAssumptions(page)).toHaveCount(0);
});
