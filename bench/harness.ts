import { test as base } from "@playwright/test";
import { timeCommand, writeTestFile } from "./cli";
import { createCsv, type Shape } from "./inputs";
import { createExperiment, type Study } from "./studies";
import { Tab } from "./tab";

/** `tab` is freshly loaded. `warmTab` is shared between cases, so the browser has optimised its wasm. */
export const test = base.extend<{ tab: Tab; slowdown: number }, { warmTab: Tab }>({
  slowdown: [1, { option: true }],
  async tab({ browser, slowdown }, use) {
    const tab = await Tab.open(browser, { slowdown });
    await use(tab);
    await tab.close();
  },
  warmTab: [
    async ({ browser }, use) => {
      const tab = await Tab.open(browser);
      const shape: Shape = { kind: "table", rowCount: 5000, featureCount: 5 };
      await tab.timeExperiment(createExperiment(shape, tab.site.hostFile("warm.csv", createCsv(shape)), {}));
      await use(tab);
      await tab.close();
    },
    { scope: "worker" },
  ],
});

let fileCount = 0;

/** The page caches results by file hash, so each file gets a unique number of trailing newlines. */
export function makeUnique(file: string): string {
  fileCount += 1;
  return file + "\n".repeat(fileCount);
}

/** A unique URL makes the page treat the study as new, not as an edit of the previous one. */
export const hostUniqueFile = (tab: Tab, file: string) =>
  `${tab.site.hostFile("data.csv", makeUnique(file))}?${fileCount}`;

/** Runs `study` on an uncached file, in the view that is cheapest to render. */
export async function runInPage(tab: Tab, shape: Shape, study: Study, file = createCsv(shape), workers?: number) {
  await tab.page.evaluate(() => location.assign("#/results/notes"));
  const experiment = createExperiment(shape, hostUniqueFile(tab, file), study);
  return tab.timeExperiment(experiment, { device: "cpu", workers });
}

/** Saves the study as `study.json` beside its data, and runs it. */
export function runInTerminal(shape: Shape, study: Study, file = createCsv(shape)): Promise<number> {
  writeTestFile("data.csv", file);
  writeTestFile("study.json", JSON.stringify(createExperiment(shape, "data.csv", study)));
  return timeCommand("run", "study.json", "--json");
}
