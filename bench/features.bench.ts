import { expect, type Locator, type Page } from "@playwright/test";
import { CASES, type Case, EXPLANATION_CASES, EXPLANATIONS, VIEW_CASES } from "./cases";
import { timeCommand, writeTestFile } from "./cli";
import { FORMATS } from "./formats";
import { makeUnique, runInPage, runInTerminal, test } from "./harness";
import { createCsv, type Shape } from "./inputs";
import { recordMetrics } from "./metrics";
import { readProjectFile } from "./studies";
import type { Tab } from "./tab";

const SIZES = {
  small: { table: { rowCount: 500, featureCount: 6 }, series: { rowCount: 200, featureCount: 3 } },
  large: { table: { rowCount: 50_000, featureCount: 12 }, series: { rowCount: 5000, featureCount: 12 } },
};
const DATA_VIEWS = ["columns", "rows", "histogram", "time", "scatter", "correlations", "classes"];
const STEPS = ["target", "split", "recipe", "models"];

const getButton = (container: Page | Locator, name: string) => container.getByRole("button", { name, exact: true });

test("every entry of the catalogue, and every view, has a case", () => {
  const findMatches = (path: string, pattern: RegExp) =>
    Array.from(readProjectFile(path).matchAll(pattern), (match) => match.slice(1).join(" "));
  const names = CASES.map(({ name }) => name.split(" ", 2).join(" "));
  const views = [...VIEW_CASES.flatMap(({ views }) => views), ...EXPLANATIONS, "predict"];
  for (const [cases, entries] of [
    [names, findMatches("docs/reference.md", /^## `(\w+)`: `(\w+)`/gm)],
    [views, findMatches("crates/report/src/views/mod.rs", /View::new\(\s*"(\w+)"/g)],
    [DATA_VIEWS, findMatches("src/pages/workbench/steps/data/explorer.rs", /name: "(\w+)"/g)],
  ] as const) {
    expect(entries).not.toEqual([]);
    expect(entries.filter((entry) => !cases.includes(entry))).toEqual([]);
  }
});

/** The time from a click until its file is ready. */
async function timeDownload({ page }: Tab, target: Locator): Promise<number> {
  await Promise.all([page.waitForEvent("download"), target.click()]);
  return page.evaluate((now) => now - performance.timeOrigin - window.probe.input.start, Date.now());
}

for (const [size, shapes] of Object.entries(SIZES)) {
  const getShape = ({ kind, maxRows = Number.POSITIVE_INFINITY }: Pick<Case, "kind" | "maxRows">): Shape => ({
    kind,
    ...shapes[kind],
    rowCount: Math.min(shapes[kind].rowCount, maxRows),
  });
  const [table, series] = [getShape({ kind: "table" }), getShape({ kind: "series" })];

  const recordComparison = (name: string, pageMs: number, terminalMs: number) =>
    recordMetrics(
      { title: `Features on ${size} inputs, with the reading of the file (ms)`, sortColumn: "gap" },
      { case: name, page: pageMs, terminal: terminalMs, gap: pageMs - terminalMs, ratio: pageMs / terminalMs },
    );
  const recordRenderTime = async (tab: Tab, name: string, pageMs: number) => {
    const longest = Math.max(0, ...(await tab.takeLongTasks()).map(({ milliseconds }) => milliseconds));
    recordMetrics(
      { title: `Views and exports on ${size} inputs, from the click (ms)`, sortColumn: "page" },
      { case: name, page: pageMs, "longest task": longest || undefined },
    );
  };
  const prepareStudy = async (tab: Tab, benchCase: Pick<Case, "kind" | "study">) => {
    const { milliseconds } = await runInPage(tab, getShape(benchCase), benchCase.study);
    await tab.waitUntilIdle();
    await tab.takeLongTasks();
    return milliseconds;
  };

  test.describe(size, () => {
    for (const [name, writeFormat] of Object.entries(FORMATS)) {
      test(`read ${name}`, async ({ warmTab: tab }) => {
        await tab.timeNavigation("data");
        recordComparison(
          `read ${name}`,
          await tab.timeFileChoice("Open", name, writeFormat(table)),
          await timeCommand("inspect", name, "--json"),
        );
      });
    }

    for (const benchCase of CASES) {
      test(benchCase.name, async ({ warmTab: tab }) => {
        const shape = getShape(benchCase);
        const file = benchCase.transformFile?.(createCsv(shape));
        const { milliseconds } = await runInPage(tab, shape, benchCase.study, file);
        recordComparison(benchCase.name, milliseconds, await runInTerminal(shape, benchCase.study, file));
      });
    }

    test("quick forecast", async ({ warmTab: tab }) => {
      await tab.timeNavigation("");
      const pageMs = await tab.timeFileChoice("Choose a file", "days.csv", makeUnique(createCsv(series)));
      recordComparison("quick forecast", pageMs, await timeCommand("forecast", "days.csv", "--json"));
      for (const detail of ["Backtest", "Trend and season", "Growth", "Residuals", "Method and notes"]) {
        await tab.takeLongTasks();
        await recordRenderTime(
          tab,
          `quick forecast: ${detail}`,
          (await tab.timeAction(() => getButton(tab.page, detail).click())).drawn,
        );
      }
    });

    // The command line runs the study first, so that run counts in the page's time too.
    for (const benchCase of EXPLANATION_CASES) {
      test(`explain ${benchCase.name}`, async ({ warmTab: tab }) => {
        const runMs = await prepareStudy(tab, benchCase);
        await runInTerminal(table, benchCase.study);
        for (const kind of EXPLANATIONS) {
          const pageMs = runMs + (await tab.timeNavigation(`results/${kind}`));
          recordComparison(
            `${kind} of ${benchCase.name}`,
            pageMs,
            await timeCommand("explain", "study.json", "--only", kind, "--json"),
          );
        }
        await tab.timeNavigation("results/predict");
        const pageMs = runMs + (await tab.timeFileChoice("Choose a file to predict", "new.csv", createCsv(table)));
        recordComparison(
          `predict with ${benchCase.name}`,
          pageMs,
          await timeCommand("predict", "study.json", "new.csv"),
        );
      });
    }

    for (const viewCase of VIEW_CASES) {
      test(`views of ${viewCase.name}`, async ({ warmTab: tab }) => {
        await prepareStudy(tab, viewCase);
        await tab.timeNavigation("results/runs");
        for (const view of viewCase.views) {
          await recordRenderTime(tab, `${view} of ${viewCase.name}`, await tab.timeNavigation(`results/${view}`));
          await expect(
            tab.page
              .locator(`nav a[aria-current][href="#/results/${view}"]`)
              .or(tab.page.locator(`main .${view}`))
              .first(),
          ).toBeAttached();
        }
      });
    }

    for (const kind of ["table", "series"] as const) {
      test(`steps of a ${kind}`, async ({ warmTab: tab }) => {
        await prepareStudy(tab, { kind, study: { recipe: [{ step: "normalize" }, { step: "pca" }] } });
        for (const route of [...DATA_VIEWS.map((view) => `data/${view}`), ...STEPS]) {
          await recordRenderTime(tab, `${route} of a ${kind}`, await tab.timeNavigation(route));
        }
      });
    }

    test("exports", async ({ warmTab: tab }) => {
      const { page } = tab;
      const study = { models: [{ model: "naive" }, { model: "linear" }] };
      const runMs = await prepareStudy(tab, { kind: "series", study });
      const timeClick = async (target: Locator) => (await tab.timeAction(() => target.click())).drawn;
      await tab.timeNavigation("results/forecasts");
      const chart = page.locator("section:has(.chart)").first();
      for (const name of ["Download as PNG", "Download as SVG", "Download as CSV", "Download for Excel"]) {
        await getButton(chart, "Data, download or copy").click();
        await recordRenderTime(tab, name, await timeDownload(tab, getButton(chart, name)));
      }
      await getButton(chart, "Data, download or copy").click();
      for (const name of ["Copy as Markdown", "Copy as LaTeX", "Show the data"]) {
        await recordRenderTime(tab, name, await timeClick(getButton(chart, name)));
      }

      const timeSave = async (name: string) => {
        await getButton(page, "Export").click();
        return timeDownload(tab, page.getByRole("button", { name }));
      };
      for (const name of ["The experiment", "A report"])
        await recordRenderTime(tab, `Save: ${name}`, await timeSave(name));
      await runInTerminal(series, study);
      const project = runMs + (await timeSave("The whole project"));
      recordComparison(
        "export a project",
        project,
        await timeCommand("run", "study.json", "--save", writeTestFile("study.holdout", "")),
      );

      await recordRenderTime(tab, "Share", await timeClick(getButton(page, "Share")));
      await page.keyboard.press("Escape");
      await getButton(page, "Export").click();
      await recordRenderTime(tab, "Code: R", await timeClick(page.getByRole("button", { name: /^Code/ })));
      await recordRenderTime(tab, "Code: Python", await timeClick(getButton(page, "Python")));
      const scripts = runMs + (await timeDownload(tab, getButton(page, "Download with the data")));
      recordComparison("export scripts", scripts, await timeCommand("export", "study.json", "study.zip"));
      await page.keyboard.press("Escape");
    });
  });
}
