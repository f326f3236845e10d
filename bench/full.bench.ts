import { test } from "./harness";
import { recordMemory } from "./memory";
import { INFLATION } from "./studies";

const TEN_CANDIDATES = { search: { kind: "space_filling", size: 10 } };
/** The bundled study lists three values of these, which cannot give ten candidates. */
const RANGES: Record<string, object> = {
  "Elastic net": { mixture: { range: [0.25, 0.75] } },
  "Random forest": { min_n: { range: [20, 80] } },
  "Boosted trees": { trees: { range: [15, 60] } },
};

test("the inflation study, with ten candidates each, on every window", async ({ tab }) => {
  test.setTimeout(0);
  const models = INFLATION.models.map((model) =>
    ["naive", "ar"].includes(model.model) ? model : { ...model, ...RANGES[model.name], ...TEN_CANDIDATES },
  );
  const progress = setInterval(async () => {
    console.log(await tab.page.evaluate(() => document.querySelector(".running")?.textContent).catch(String));
  }, 20_000);
  const run = tab.timeExperiment(
    { ...INFLATION, models, resampling: { kind: "rolling", window: 360 } },
    { device: "auto" },
  );
  await recordMemory(tab, (await run.finally(() => clearInterval(progress))).milliseconds);
});
