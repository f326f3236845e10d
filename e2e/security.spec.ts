import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { createHomesCsv, visitAllSteps, visitAllViews, waitUntilRendered } from "./all-screens";
import { chooseFile, runExperiment, test } from "./site";
import { getCard, getHeadline, runShopStudy } from "./study";

const MODELS = [
  { name: "Lasso", model: "linear", penalty: { values: [0.01, 0.1] } },
  { name: "Tree", model: "tree" },
  { name: "Network", model: "mlp", epochs: 5 },
];

test("a visit with an uploaded file asks for the site's own files, and sends nothing", async ({
  page,
  context,
  site,
}) => {
  const requests: string[] = [];
  context.on("request", (request) => requests.push(`${request.method()} ${request.url()}${request.postData() ?? ""}`));
  page.on("websocket", (socket) => requests.push(socket.url()));
  await page.reload();
  await runShopStudy(page, MODELS);
  await visitAllViews(page, async () => {});
  await visitAllSteps(page, () => waitUntilRendered(page));
  await page.getByRole("button", { name: "Export", exact: true }).click();
  for (const dialog of [/^Code/, /^Share$/]) {
    await page.getByRole("button", { name: dialog }).click();
    await page.keyboard.press("Escape");
  }
  const isSiteFile = (request: string) =>
    request.startsWith(`GET ${site.url}`) &&
    /^(assets-[0-9a-f]{16}\/)?[\w.-]*$/.test(request.slice(4 + site.url.length));
  expect(requests.some((request) => request.endsWith("cpu-worker_bg.wasm"))).toBe(true);
  expect(requests.filter((request) => !isSiteFile(request))).toEqual([]);
});

/** Markup for a page and for plotly, a plotly template, a formula for a spreadsheet, and the end of a string in code. */
const createHostileText = (name: string) => `=${name}<a href="#x"><i>%{x}"');#`;

async function expectNoMarkup(page: Page, screen: string): Promise<void> {
  await expect(page.locator('i, a[href="#x"], .chart a, .chart [style*=italic]'), screen).toHaveCount(0);
  // Text that is escaped twice is as wrong as text that is not escaped.
  await expect(page.locator("body"), screen).not.toContainText(/&(lt|amp|#123);/);
}

async function readDownload(page: Page, button: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: button }).click()]);
  return readFile(await file.path(), "utf8");
}

test("hostile names, cells and titles stay text in the page, charts, report, code and spreadsheets", async ({
  page,
  site,
  context,
}) => {
  const [price, area, age, side] = [
    createHostileText("p"),
    createHostileText("a"),
    createHostileText("g"),
    createHostileText("s"),
  ];
  const [north, title, tree] = [createHostileText("n"), createHostileText("title"), createHostileText("t")];
  await runExperiment(page, {
    title,
    data: {
      source: site.hostFile("homes.csv", createHomesCsv([price, area, age, side], [north, createHostileText("z")])),
    },
    target: { column: side, over: [area, age] },
    resampling: { kind: "vfold", v: 3 },
    models: [
      { name: createHostileText("m"), model: "mean" },
      { name: createHostileText("l"), model: "logistic" },
      { name: tree, model: "tree" },
    ],
  });
  await expect(getCard(page, "ROC curves").locator(".legendtext", { hasText: tree })).toHaveText(tree);
  await expect(page).toHaveTitle(`Results · ${title} · Holdout`);

  await getCard(page, "Scores").getByRole("button", { name: "Download or copy" }).click();
  const cells = (await readDownload(page, "Download as CSV")).trim().split("\n").slice(1);
  expect(cells.map((line) => line.slice(0, 3))).toEqual(Array(3).fill(`"'=`));

  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name: "Code" }).click();
  for (const language of ["R", "Python"]) {
    await page.getByRole("button", { name: language, exact: true }).click();
    const script = page.getByRole("region", { name: "The script" });
    await expect(script).toContainText(language === "R" ? "study.R" : "study.py");
    await expect(script).toContainText(JSON.stringify(tree));
    const code = (await script.innerText()).replace(/"(\\.|[^"\\\n])*"|#.*/g, "");
    expect(code).not.toContain("<a href");
  }
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: "Export", exact: true }).click();
  const html = await readDownload(page, "A report");
  const report = await context.newPage();
  await report.setContent(html);
  await expect(getHeadline(report)).toHaveText(title);
  await expectNoMarkup(report, "the report");
  await report.close();

  const checkScreen = (screen: string) => waitUntilRendered(page).then(() => expectNoMarkup(page, screen));
  await visitAllViews(page, checkScreen);
  await visitAllSteps(page, checkScreen);
});

test("a hostile lesson stays text", async ({ page }) => {
  const lesson = JSON.parse(await readFile(new URL("../crates/examples/lessons/credit.json", import.meta.url), "utf8"));
  const text = `${createHostileText("text")} <script>alert(1)</script> [link](javascript:alert(1)) $\\text{<i>x</i>}$`;
  const step = { title: createHostileText("step"), text, views: [], questions: [{ ask: text, answer: text }] };
  await chooseFile(
    page,
    "Open an experiment",
    "lesson.json",
    JSON.stringify({ ...lesson, title: createHostileText("lesson"), steps: [step] }),
  );
  await expect(getHeadline(page)).toHaveText(step.title);
  await expect(page.locator(".prose", { hasText: "<script>alert(1)</script> link" })).toHaveCount(3);
  await expect(page.locator(".prose :is(a, script)")).toHaveCount(0);
  await expectNoMarkup(page, "the lesson");
});
