import { expect, type FrameLocator, type Page } from "@playwright/test";
import { chooseFile, createShopCsv } from "./site";

export const getHeadline = (page: Page | FrameLocator) => page.getByRole("heading", { level: 1 });
export const getRunButton = (page: Page | FrameLocator) =>
  page.getByRole("banner").getByRole("button", { name: /^Run/ });

export const getCard = (page: Page | FrameLocator, title: string | RegExp) =>
  page.getByRole("heading", { name: title }).locator("..");

/** Clicks each of `labels`: a tab's label, optionally followed by that of a view in the tab. */
export async function openView(page: Page | FrameLocator, ...labels: string[]): Promise<void> {
  const links = page.getByRole("navigation", { name: /^(Views|In this tab)$/ });
  for (const name of labels) await links.getByRole("link", { name }).last().click();
}

/** Picks `option` in the view's control named `label`, which is a dropdown if its buttons would be too wide. */
export async function selectChoice(page: Page, label: string, option: string): Promise<void> {
  const dropdown = page.getByRole("combobox", { name: label, exact: true });
  const button = page
    .getByRole("group", { name: label, exact: true })
    .getByRole("button", { name: option, exact: true });
  await dropdown.or(button).waitFor();
  await ((await dropdown.isVisible()) ? dropdown.selectOption({ label: option }) : button.click());
}

export const createStudy = (source: string) => ({
  title: "Shop",
  data: { source, time: "month" },
  target: { column: "sales" },
  features: [{ kind: "lag", lags: [1, 2] }],
  split: { test: 24 },
  models: [
    { name: "Walk", model: "naive" },
    { name: "OLS", model: "linear" },
  ],
});

/** Opens the study on an uploaded file, as a user would, and runs it. */
export async function runShopStudy(page: Page, extraModels: object[] = []): Promise<void> {
  const experiment = createStudy("shop.csv");
  const models = [...experiment.models, ...extraModels];
  await chooseFile(page, "Open an experiment", "shop.json", JSON.stringify({ ...experiment, models }));
  await expect(page.getByText('reads the file "shop.csv"')).toBeVisible();
  await chooseFile(page, "Choose a file", "shop.csv", createShopCsv());
  await expect(getRunButton(page)).toHaveText(/about/);
  await getRunButton(page).click();
  await expect(getHeadline(page)).toHaveText(/has the lowest RMSE/);
  await expect(getRunButton(page)).toBeVisible();
}
