import { expect, type FrameLocator, type Page } from "@playwright/test";

export const getExperimentPanel = (page: Page | FrameLocator) => page.getByRole("region", { name: "The experiment" });

export const waitUntilIdle = (page: Page | FrameLocator) =>
  expect(getExperimentPanel(page)).toHaveAttribute("aria-busy", "false");

export const getButton = (page: Page | FrameLocator, name: string) => page.getByRole("button", { name, exact: true });

/** Synthetic data in which the class `late` depends on `delay`. */
export function createTrainsCsv(): string {
  const rows = Array.from({ length: 200 }, (_, row) => `${row % 17},${(row * row) % 7 < row % 17 ? "yes" : "no"}`);
  return ["delay,late", ...rows].join("\n");
}

/** Opens the player's menu, and presses its item `name`. */
export async function chooseMenuItem(page: Page | FrameLocator, name: string): Promise<void> {
  await getButton(page, "More").click();
  await getButton(page, name).click();
}

export const openHandInDialog = (page: Page | FrameLocator) => chooseMenuItem(page, "Hand in or save your work");
