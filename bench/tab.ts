import type { Browser, Page } from "@playwright/test";
import e2eConfig from "../e2e/playwright.config";
import { type RunOptions, type Site, serveSite } from "../e2e/site";
import { writeTestFile } from "./cli";
import { installProbe } from "./probe";
import { installWorkerProbe } from "./worker-probe";

/** The instrumented site in a separate browser profile. Times are in milliseconds, by the page's clock. */
export class Tab {
  private constructor(
    readonly page: Page,
    readonly site: Site,
  ) {}

  static async open(browser: Browser, { slowdown = 1 } = {}): Promise<Tab> {
    const { viewport, serviceWorkers } = e2eConfig.use ?? {};
    const context = await browser.newContext({ viewport, serviceWorkers, permissions: ["clipboard-write"] });
    await context.addInitScript(installProbe);
    await context.route("**/worker.js", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: `(${installWorkerProbe})(${slowdown});\n${await response.text()}` });
    });
    const tab = new Tab(await context.newPage(), await serveSite());
    await tab.page.goto(tab.site.url);
    await tab.waitUntilIdle();
    if (slowdown > 1) {
      await (await context.newCDPSession(tab.page)).send("Emulation.setCPUThrottlingRate", { rate: slowdown });
    }
    await tab.takeLongTasks();
    return tab;
  }

  async close(): Promise<void> {
    await this.page.context().close();
    this.site.close();
  }

  waitUntilIdle(): Promise<number> {
    return this.page.evaluate(() => window.probe.waitUntilIdle());
  }

  takeLongTasks() {
    return this.page.evaluate(() => window.probe.takeLongTasks());
  }

  /** The time from the last input of `action` to the next frame, and to the end of all resulting rendering. */
  async timeAction(action: () => Promise<unknown>): Promise<{ frame: number; drawn: number }> {
    await action();
    const { frame, drawn, alert } = await this.page.evaluate(async () => {
      const [drawn, { start, painted }] = [await window.probe.waitUntilIdle(), window.probe.input];
      const alert = document.querySelector('[role="alert"]')?.textContent;
      return { frame: painted - start, drawn: Math.max(drawn, painted) - start, alert };
    });
    if (alert) throw new Error(alert);
    return { frame, drawn };
  }

  /** Navigates to `route`, such as `results/tests`. */
  async timeNavigation(route: string): Promise<number> {
    const { drawn } = await this.timeAction(() => this.page.evaluate((route) => location.assign(`#/${route}`), route));
    return drawn;
  }

  /** Chooses a file on disk, as one in memory would be decoded on the main thread. */
  async timeFileChoice(button: string, name: string, content: string | Buffer): Promise<number> {
    const path = writeTestFile(name, content);
    return (await this.timeAction(() => this.page.getByLabel(button, { exact: true }).setInputFiles(path))).drawn;
  }

  /** Times `window.holdout.run`, and fails if a model does. */
  async timeExperiment(experiment: object, options: RunOptions = { device: "cpu" }) {
    await this.waitUntilIdle();
    return this.page.evaluate(
      async ({ experiment, options }) => {
        const [startTime, taskOffset] = [performance.now(), window.probe.tasks.length];
        const { models, notes, run } = await window.holdout.run(experiment, options);
        const milliseconds = performance.now() - startTime;
        if (Object.values(models).some((model) => Reflect.get(model, "status") !== "done")) {
          throw new Error(notes.join("\n"));
        }
        return { milliseconds, device: run.device, tasks: window.probe.tasks.slice(taskOffset) };
      },
      { experiment, options },
    );
  }

  /** The counters of each worker called `name`, including terminated workers. */
  async getWorkerCounters(name: string): Promise<Record<string, number>[]> {
    const countersById = await this.page.evaluate(() => window.probe.workers);
    return Object.entries(countersById).flatMap(([id, counters]) => (id.startsWith(name) ? [counters] : []));
  }
}
