import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { runExperiment, test } from "../site";

const STUDIES_DIRECTORY = join(import.meta.dirname, "../../crates/examples/studies");

for (const file of readdirSync(STUDIES_DIRECTORY)) {
  test(`the site runs ${file} and draws it`, async ({ page }) => {
    const experiment = JSON.parse(readFileSync(join(STUDIES_DIRECTORY, file), "utf8"));
    const { models } = await runExperiment(page, experiment);
    expect(Object.values(models)).toMatchObject(experiment.models.map(() => ({ status: "done" })));
    await expect(page.locator(".chart .main-svg").first()).toBeVisible();
  });
}

test("the site has its manual", async ({ page, site }) => {
  await page.goto(`${site.url}manual/index.html`);
  await page.getByRole("link", { name: "Licences and credits" }).click();
  await expect(page.getByRole("main")).toContainText("FRED-MD");
});
