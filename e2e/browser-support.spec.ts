import { expect } from "@playwright/test";
import { test } from "./site";

const FEATURE_REMOVAL_SCRIPTS = {
  WebAssembly: "delete window.WebAssembly",
  SIMD: "WebAssembly.validate = () => false",
  "module workers": "window.Worker = class { terminate() {} }",
  popovers: "delete HTMLElement.prototype.popover",
  modules: "delete HTMLScriptElement.prototype.noModule",
};

for (const [feature, script] of Object.entries(FEATURE_REMOVAL_SCRIPTS)) {
  test(`a browser without ${feature} gets a sentence, and nothing starts`, async ({ page }) => {
    await page.addInitScript(script);
    await page.reload({ waitUntil: "commit" });
    await expect(page.getByRole("alert")).toContainText("This browser is too old for Holdout");
    await page.waitForFunction(() => document.readyState === "complete");
    expect(await page.evaluate(() => "compileHoldoutWorker" in window)).toBe(false);
  });
}
