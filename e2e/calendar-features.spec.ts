import { expect } from "@playwright/test";
import { goToStep, test } from "./site";
import { getHeadline, getRunButton, runShopStudy } from "./study";

test("the workbench adds public holidays, an event and a future value", async ({ page }) => {
  await runShopStudy(page);
  await goToStep(page, "Target and features");
  const addFeature = (label: string) => page.getByLabel("Add a feature").selectOption({ label });
  const item = page.locator("li.open");
  const enterText = async (label: string, text: string) => {
    const input = item.getByRole("group", { name: label, exact: true }).locator("input");
    await input.fill(text);
    await input.blur();
  };
  const steps = page.getByRole("navigation", { name: "Steps" });

  await addFeature("Holidays");
  await item.getByRole("combobox", { name: "Public holidays of" }).selectOption("DE");
  // Two lags of two columns, and Germany's nine holidays with Reformation Day of 2017.
  await expect(steps).toContainText("14 features");

  await addFeature("Event");
  await enterText("Dates", "27/11/2015");
  await expect(item).toContainText("is not a date or a range of dates");
  await item.getByRole("button", { name: "Remove 27/11/2015" }).click();
  await enterText("Dates", "2015-11-27..2015-11-30");
  await expect(steps).toContainText("15 features");

  await addFeature("Future value");
  await enterText("Known column or event", "Event");
  await enterText("Value", "4");
  await getRunButton(page).click();
  await expect(getHeadline(page)).toHaveText(/has the lowest/);
});
