import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { chooseFile, createShopCsv, runExperiment, test } from "./site";

const clickLink = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();
const getSection = (page: Page, title: string | RegExp) =>
  page.locator("section", { has: page.getByRole("heading", { name: title }) });

/** price = 100 + 3 * area, plus 50 in the north. `age` has no effect. */
const HOMES_CSV = [
  "price,area,side,age",
  ...Array.from({ length: 80 }, (_, index) => {
    const [area, isNorth] = [40 + ((index * 37) % 100), index % 3 === 0];
    return [100 + 3 * area + (isNorth ? 50 : 0), area, isNorth ? "north" : "south", (index * index) % 31].join(",");
  }),
].join("\n");

const createStudy = (source: string) => ({
  data: { source },
  target: { column: "price" },
  models: [
    { name: "Average", model: "mean" },
    { name: "Line", model: "linear" },
  ],
});

test("the explanations find what the price is made of, and have addresses", async ({ page, site }) => {
  await runExperiment(page, createStudy(site.hostFile("homes.csv", HOMES_CSV)));
  await clickLink(page, "Explain");
  await expect(getSection(page, /^Line relies most on area/).locator(".barlayer .point")).toHaveCount(3);
  await expect(page.getByText("Average does not use features")).toBeVisible();

  await clickLink(page, "Partial dependence");
  await expect(getSection(page, /^Price rises with area/)).toBeVisible();
  await page.getByRole("combobox", { name: "Feature" }).selectOption({ label: "age" });
  await expect(page.getByRole("heading", { level: 2 })).toHaveText([/for all values of age$/, "Partial dependence"]);

  await page.goto(`${site.url}#/results/shapley`);
  await expect(getSection(page, /^area has the largest effect on the predictions of Line/)).toContainText(
    "The values are exact",
  );
  const menu = page.getByRole("combobox", { name: "Prediction for" });
  await menu.selectOption({ index: 3 });
  const row = await menu.locator("option:checked").innerText();
  const price = HOMES_CSV.split("\n")[Number(row.slice(4))]?.split(",")[0];
  await expect(getSection(page, `For ${row}, Line predicts ${price}.0`)).toBeVisible();
});

test("a series shows its lags together, and what the lasso kept", async ({ page, site }) => {
  await runExperiment(page, {
    data: { source: site.hostFile("shop.csv", createShopCsv()), time: "month" },
    target: { column: "sales" },
    features: [{ kind: "lag", columns: "all", lags: [1, 2] }],
    split: { test: 12, refit: "expanding" },
    models: [{ model: "naive" }, { name: "Lasso", model: "linear", penalty: 1 }],
  });
  await clickLink(page, "Explain");
  await expect(getSection(page, "Permutation importance").locator("tbody tr").first()).toContainText(
    "visits 2 features",
  );
  await clickLink(page, "Lasso selection");
  await expect(
    getSection(page, "Lasso selected 1 of 4 features at least once, and visits_lag1 in all 12 refits"),
  ).toBeVisible();
  await expect(page.getByRole("link", { name: "Predictions" })).toHaveCount(0);
});

test("a second file is predicted and downloaded, and a typed row too", async ({ page, site }) => {
  await runExperiment(page, createStudy(site.hostFile("homes.csv", HOMES_CSV)));
  await clickLink(page, "Predictions");
  await clickLink(page, "New rows");
  await chooseFile(page, "Choose a file to predict", "wrong.csv", "area,age\n50,3\n60,4\n");
  await expect(page.getByRole("alert")).toHaveText('The file is missing the column "side", which the model needs.');

  await chooseFile(
    page,
    "Choose a file to predict",
    "new.csv",
    "owner;age;side;area\n=Ann;3;south;50,5\nBo;4;east;100\n",
  );
  await expect(getSection(page, "Line predicts 251.5 to 450.0 for 2 rows")).toBeVisible();
  await expect(getSection(page, "Notes on these rows")).toContainText('"east"');
  const downloadFile = async (name: string) => {
    const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
    return [file.suggestedFilename(), readFileSync(await file.path(), "utf8")];
  };
  expect(await downloadFile("CSV file")).toEqual([
    "new predictions.csv",
    `\ufeffpredicted_price,prediction_warning,owner,age,side,area\n251.5,,'=Ann,3,south,"50,5"\n450,unknown level of side: east,Bo,4,east,100\n`,
  ]);
  expect((await downloadFile("Excel workbook"))[1]).toMatch(/^PK/);

  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    dropped.items.add(new File(["area,side,age\n10,south,1\n"], "dropped.csv"));
    return dropped;
  });
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(getSection(page, "Line predicts 130.0 for 1 row")).toBeVisible();

  const form = getSection(page, "Predict one row");
  await form.getByLabel("area").fill("70");
  await form.getByLabel("side").selectOption("north");
  await form.getByRole("button", { name: "Predict" }).click();
  await expect(form.locator("output")).toHaveText("Line predicts 360.0 for price.");
});
