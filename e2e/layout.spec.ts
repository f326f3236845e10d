import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, type Page } from "@playwright/test";
import { createHomesCsv, visitAllViews, waitUntilRendered } from "./all-screens";
import { findLayoutDefects, LAPTOP_VIEWPORT } from "./layout";
import { createShopCsv, runExperiment, type Site, test } from "./site";
import { createStudy, getCard, getRunButton, openView } from "./study";

test.use({ viewport: LAPTOP_VIEWPORT });

const VIEWS_WITHOUT_CHART = ["predict", "notes", "runs"];
const penalty = { range: [0.001, 1], scale: "log" };

function hostExample(site: Site, name: string): string {
  const compressed = readFileSync(new URL(`../crates/examples/data/${name}.csv.gz`, import.meta.url));
  return site.hostFile(`${name}.csv`, gunzipSync(compressed));
}

/** Between them, these studies have every view. */
const STUDIES: Record<string, (site: Site) => object> = {
  "a time series with a network and GARCH": (site) => ({
    ...createStudy(site.hostFile("shop.csv", createShopCsv())),
    target: { column: "sales", horizon: [1, 3] },
    features: [{ kind: "lag", columns: "all", lags: [1, 2, 3] }],
    split: { test: 12, refit: "expanding" },
    resampling: { kind: "time_folds", v: 3 },
    models: [
      { name: "Random walk", model: "naive" },
      { name: "Lasso", model: "linear", penalty },
      { name: "GARCH", model: "garch" },
      { name: "Neural network", model: "mlp", epochs: 5, validation: 0.2 },
    ],
  }),
  "a regression": (site) => ({
    data: { source: site.hostFile("homes.csv", createHomesCsv()) },
    target: { column: "price", over: ["area"] },
    resampling: { kind: "vfold", v: 3 },
    models: [
      { name: "Mean", model: "mean" },
      { name: "Elastic net", model: "linear", penalty, mixture: { range: [0, 1] }, search: { kind: "bayes", iter: 2 } },
      { name: "Boosted trees", model: "boost", trees: 10 },
    ],
  }),
  "a classification": (site) => ({
    data: { source: hostExample(site, "credit") },
    target: { column: "Status" },
    resampling: { kind: "vfold", v: 3 },
    models: [
      { name: "Majority class", model: "mean" },
      { name: "Logistic regression", model: "logistic" },
      { name: "Decision tree", model: "tree", cost_complexity: 0.002 },
    ],
  }),
};

/** Checks that the view has a chart, at most one row of controls, and the confusion matrix beside its ROC curve. */
const findStructureDefects = (page: Page, expectsChart: boolean) =>
  page.evaluate((expectsChart) => {
    const getBoxes = (selector: string) =>
      [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility())
        .map((element) => element.getBoundingClientRect());
    const isOneRow = (boxes: DOMRect[]) => boxes.every((box) => boxes.every((other) => box.top < other.bottom));
    const checks = {
      "has no chart": !expectsChart || getBoxes("main :is(.chart, .tree)").length > 0,
      "has several rows of tabs": isOneRow(getBoxes("main nav a")),
      "has several rows of controls": isOneRow(getBoxes("main .controls :is(select, input, button):not(.pick-period)")),
      "has more than five buttons in the top bar": getBoxes(".top :is(button, .button)").length <= 5,
      "has its confusion matrix below the fold": getBoxes("[data-card=confusion_matrix] table").every(
        (box) => box.bottom <= innerHeight,
      ),
    };
    return Object.entries(checks).flatMap(([defect, isMet]) => (isMet ? [] : [defect]));
  }, expectsChart);

for (const [name, createExperiment] of Object.entries(STUDIES)) {
  test(`every view of ${name} shows its first chart whole, with and without Projector`, async ({ page, site }) => {
    await runExperiment(page, createExperiment(site), { device: "cpu" });
    await expect(getRunButton(page)).toBeVisible();
    const [defects, routes]: [string[], string[]] = [[], []];
    const checkView = async (route: string, mode: string) => {
      const expectsChart = !VIEWS_WITHOUT_CHART.includes(route.replace("results/", ""));
      const findDefects = async () => [
        ...(await findLayoutDefects(page)),
        ...(await findStructureDefects(page, expectsChart)),
      ];
      // A chart is resized a frame after it is drawn.
      await expect
        .poll(findDefects, { timeout: 3000 })
        .toEqual([])
        .catch(async () => defects.push(...(await findDefects()).map((defect) => `${route}, ${mode}: ${defect}`)));
    };
    await visitAllViews(page, async (route) => {
      routes.push(route);
      await checkView(route, "normal");
    });

    await page.getByRole("button", { name: "Projector" }).click();
    const steps = page.getByRole("navigation", { name: "Steps" });
    await expect(steps).toBeHidden();
    for (const route of routes) {
      await page.evaluate((route) => location.assign(`#/${route}`), route);
      if (route !== "results/runs") await page.locator(`.results-step > .${route.replace("results/", "")}`).waitFor();
      await waitUntilRendered(page);
      await checkView(route, "Projector");
    }
    await page.getByRole("button", { name: "Navigation" }).click();
    await expect(steps).toBeVisible();
    expect(defects).toEqual([]);
  });
}

test("a deep tree opens on its root, and a branch opens on a click", async ({ page, site }) => {
  await runExperiment(page, {
    data: { source: hostExample(site, "credit") },
    target: { column: "Status" },
    models: [{ model: "tree", cost_complexity: 0.001 }],
  });
  await expect(page.getByRole("link", { name: "Tuning" })).toHaveCount(0);
  await openView(page, "Explain", "Trees");
  const tree = getCard(page, /splits first on/);
  const topNode = tree.locator(".node").first();
  await expect(topNode).toContainText("All rows");
  await expect(topNode).toBeInViewport({ ratio: 1 });
  await tree
    .getByRole("button", { name: /^Expand/ })
    .first()
    .click();
  await expect(topNode).not.toContainText("All rows");
  await tree.getByRole("button", { name: "Back to the root" }).click();
  await expect(topNode).toContainText("All rows");
});
