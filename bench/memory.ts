import { recordMetrics, toMegabytes } from "./metrics";
import type { Tab } from "./tab";

export async function recordMemory(tab: Tab, milliseconds: number): Promise<void> {
  await tab.waitUntilIdle();
  const peaks = (await tab.getWorkerCounters("")).map(({ memory = 0 }) => Math.round(toMegabytes(memory)));
  recordMetrics(
    { title: "Peak wasm memory (MB), of workers that have ended too" },
    {
      seconds: milliseconds / 1000,
      page: toMegabytes(await tab.page.evaluate(() => window.probe.memory?.buffer.byteLength ?? Number.NaN)),
      workers: peaks.join(" "),
    },
  );
}
