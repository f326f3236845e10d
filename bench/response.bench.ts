import { getRunButton } from "../e2e/study";
import { VIEW_CASES } from "./cases";
import { runInPage, test } from "./harness";
import { createCsv, type Shape } from "./inputs";
import { LESSONS } from "./lessons";
import { median, recordMetrics } from "./metrics";
import { CLASSES, createExperiment, FOLDS, LARGE_TABLE, LARGE_TABLE_STUDY, type Study } from "./studies";
import type { Tab } from "./tab";

const SMALL: Shape = { kind: "table", rowCount: 2000, featureCount: 12 };

async function recordLongTasks(tab: Tab, name: string, elapsedMs: number): Promise<void> {
  const tasks = (await tab.takeLongTasks()).sort((a, b) => b.milliseconds - a.milliseconds);
  const table = { title: "The main thread's longest tasks (ms), and what happened in them" };
  const slowTasks = tasks.filter(({ milliseconds }) => milliseconds > 100);
  recordMetrics(table, {
    case: name,
    took: elapsedMs,
    "over 100": slowTasks.length,
    task: tasks[0]?.milliseconds,
    activity: tasks[0]?.activity,
  });
  for (const { milliseconds, activity } of slowTasks.slice(1, 8))
    recordMetrics(table, { case: "", task: milliseconds, activity });
}

/** Moves a slider back and forth by at least a tenth of its range, firing `input` and `change` each time. */
async function recordSlider(tab: Tab, name: string, selector: string, moveCount = 7): Promise<void> {
  const times = [];
  for (let move = 0; move < moveCount; move++) {
    const moveSlider = (slider: HTMLInputElement, fraction: number) => {
      const [low, high, before] = [Number(slider.min), Number(slider.max), slider.value];
      slider.valueAsNumber = low + fraction * (high - low);
      if (slider.value === before) slider.stepUp();
      for (const kind of ["input", "change"]) slider.dispatchEvent(new Event(kind, { bubbles: true }));
    };
    const slider = tab.page.locator(selector).first();
    times.push(await tab.timeAction(() => slider.evaluate(moveSlider, 0.45 + (move % 2 ? 0.05 : -0.05) * (move + 1))));
  }
  const [frames, drawn] = [times.map(({ frame }) => frame), times.map(({ drawn }) => drawn)];
  recordMetrics(
    {
      title: "Sliders (ms): until the next frame, and until all is drawn. A lesson's slider refits",
      sortColumn: "drawn",
    },
    {
      case: name,
      frame: median(frames),
      "worst frame": Math.max(...frames),
      drawn: median(drawn),
      "worst drawn": Math.max(...drawn),
    },
  );
}

const INTERACTIVE_CASES: Record<string, [Shape, Study]> = {
  "2,000 rows": [SMALL, { ...CLASSES, ...FOLDS, models: [{ model: "logistic" }, { model: "forest" }] }],
  "300,000 rows": [LARGE_TABLE, LARGE_TABLE_STUDY],
};

for (const [name, [shape, study]] of Object.entries(INTERACTIVE_CASES)) {
  test(`a run and the cut-off on ${name}`, async ({ tab }) => {
    const { page } = tab;
    const experiment = JSON.stringify(createExperiment(shape, "data.csv", study));
    await page
      .getByLabel("Open an experiment")
      .setInputFiles({ name: "study.json", mimeType: "", buffer: Buffer.from(experiment) });
    await page.getByText('reads the file "data.csv"').waitFor();
    await tab.takeLongTasks();
    await recordLongTasks(
      tab,
      `opening ${name}`,
      await tab.timeFileChoice("Choose a file", "data.csv", createCsv(shape)),
    );
    await recordLongTasks(tab, `a run on ${name}`, (await tab.timeAction(() => getRunButton(page).click())).drawn);
    await recordLongTasks(tab, `the matrix of ${name}`, await tab.timeNavigation("results/confusion"));
    await recordSlider(tab, `the cut-off on ${name}`, "#cut-off");
  });
}

test("a run of the inflation study", async ({ tab }) => {
  const { drawn } = await tab.timeAction(() => tab.page.getByRole("button", { name: "US inflation" }).click());
  await recordLongTasks(tab, "the inflation study, Quick", drawn);
  await tab.timeNavigation("results/tests");
  await tab.timeAction(() => tab.page.getByRole("button", { name: "Choose a period" }).click());
  await recordSlider(tab, "the period of the inflation study", 'input[aria-label^="Period"]', 3);
});

test("the sliders of boosting and of a search", async ({ tab }) => {
  await runInPage(
    tab,
    { ...SMALL, rowCount: 50_000 },
    VIEW_CASES.find(({ views }) => views.includes("search"))?.study ?? {},
  );
  await tab.timeNavigation("results/trees");
  await recordSlider(tab, "the round of boosting on 50,000 rows", "#round");
  await tab.timeNavigation("results/search");
  await recordSlider(tab, "the iteration of a search", "#iteration");
});

for (const { id, steps } of LESSONS) {
  test(`the sliders of the lesson ${id}`, async ({ tab }) => {
    for (const [index, { controls = [] }] of steps.entries()) {
      if (!controls.some(({ domain }) => domain.range)) continue;
      await tab.timeNavigation(`lesson/${id}/${index + 1}`);
      await recordSlider(tab, `lesson ${id} ${index + 1}`, 'input[type="range"]', 1);
    }
  });
}

test.describe(() => {
  test.use({ slowdown: 4 });
  for (const { id, steps } of LESSONS) {
    test(`the throttled lesson ${id}`, async ({ tab }) => {
      for (const index of steps.keys()) {
        const drawn = await tab.timeNavigation(`lesson/${id}/${index + 1}`);
        const [longest] = (await tab.takeLongTasks()).sort((a, b) => b.milliseconds - a.milliseconds);
        recordMetrics(
          {
            title: "Lessons with the main thread throttled, and each worker's task drawn out, four times (ms)",
            sortColumn: "drawn",
          },
          { case: `${id} ${index + 1}`, drawn, "longest task": longest?.milliseconds, activity: longest?.activity },
        );
      }
    });
  }
});
