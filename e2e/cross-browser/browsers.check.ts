import { expect, test } from "@playwright/test";
import { serveSite } from "../site";
import { USER_FLOWS } from "../user-flows/flows";
import { type Browser, runInBrowser } from "./webdriver";

const BROWSERS: Record<string, Browser> = {
  Firefox: {
    driverProgram: process.env.GECKODRIVER ?? "geckodriver",
    capabilities: { "moz:firefoxOptions": { args: ["-headless"] } },
  },
  WebKit: { driverProgram: "WebKitWebDriver", capabilities: {} },
};

for (const [title, browser] of Object.entries(BROWSERS)) {
  for (const [name, runFlow] of Object.entries(USER_FLOWS)) {
    test(`in ${title}, ${name}`, async () => {
      const site = await serveSite();
      await runInBrowser(browser, async (driver) => {
        await driver.open(site.url);
        await expect.poll(() => driver.evaluate(() => "holdout" in window)).toBe(true);
        await runFlow(driver);
      }).finally(site.close);
    });
  }
}
