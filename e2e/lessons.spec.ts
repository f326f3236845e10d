import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { waitUntilRendered } from "./all-screens";
import { findLayoutDefects, LAPTOP_VIEWPORT } from "./layout";
import {
  chooseMenuItem,
  createTrainsCsv,
  getButton,
  getExperimentPanel,
  openHandInDialog,
  waitUntilIdle,
} from "./lesson";
import { chooseFile, createShopCsv, serveSite, test } from "./site";
import { getCard, getHeadline, runShopStudy } from "./study";

const LESSONS_DIRECTORY = join(import.meta.dirname, "../crates/examples/lessons");
const lessons: { id: string; title: string; steps: { title: string }[] }[] = readdirSync(LESSONS_DIRECTORY).map(
  (file) => JSON.parse(readFileSync(join(LESSONS_DIRECTORY, file), "utf8")),
);

for (const lesson of lessons) {
  test(`every step of "${lesson.title}" fits a laptop and a projector, and shows its answers`, async ({ page }) => {
    await page.setViewportSize(LAPTOP_VIEWPORT);
    await page.addLocatorHandler(getButton(page, "Continue without it"), (button) => button.click());
    await page.getByRole("link", { name: lesson.title }).click();
    for (const [index, step] of lesson.steps.entries()) {
      await expect(getHeadline(page)).toHaveText(step.title);
      expect(page.url()).toMatch(new RegExp(`#/lesson/${lesson.id}/${index + 1}$`));
      await waitUntilIdle(page);
      await expect(getExperimentPanel(page).locator(".chart svg, table, .windows").first()).toBeVisible();
      for (const isProjected of [false, true]) {
        const screen = `step ${index + 1}, ${isProjected ? "with" : "without"} Projector`;
        await expect(getButton(page, "Projector")).toHaveAttribute("aria-pressed", String(isProjected));
        // The charts are resized over several frames after Projector is toggled.
        await expect(async () => {
          await waitUntilRendered(page);
          expect(await findLayoutDefects(page), screen).toEqual([]);
        }).toPass({ timeout: 10_000 });
        const control = page.locator("main :is(.knob, .controls button)").filter({ visible: true }).first();
        await expect(control, screen).toBeInViewport({ ratio: 1 });
        await getButton(page, "Projector").click();
      }
      const answer = page.locator("details .prose").first();
      await expect(answer).toBeHidden();
      await page.getByText("Show the answer").first().click();
      await expect(answer).toBeVisible();
      await expect(page.locator(".prose", { hasText: /…|\{\{/ })).toHaveCount(0);
      await expect(page.getByRole("alert")).toHaveCount(0);
      if (index + 1 < lesson.steps.length) await page.getByRole("link", { name: "Next", exact: true }).click();
    }
    await getButton(page, "Hand in").click();
    await expect(page.getByRole("dialog")).toContainText(`You have answered 0 of ${lesson.steps.length} questions`);
  });
}

test("a step names a model that lacks its weights, and asks for them again", async ({ page, site }) => {
  await page.goto(`${site.url}#/lesson/pretrained/3`);
  await getButton(page, "Continue without it").click();
  await expect(page.getByRole("article")).toContainText("The results do not include Chronos-2.");
  await getButton(page, "Run again").click();
  await expect(getButton(page, "Continue without it")).toBeVisible();
});

test("on a phone, the control lies between its question and its chart, and Home resumes", async ({ page, site }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto(`${site.url}#/lesson/inflation/1`);
  await page.getByLabel("Your answer").fill("It falls.");
  await waitUntilRendered(page);
  await page.getByLabel("Your answer").evaluate((answer) => answer.scrollIntoView());
  await expect(page.locator(".knob")).toBeInViewport({ ratio: 1 });
  await expect(page.locator(".chart").first()).toBeInViewport({ ratio: 0.5 });
  await page.getByRole("link", { name: "Go to step 2" }).click();
  await getButton(page, "Step 2 of 7").click();
  await expect(page.getByRole("link", { name: "1. Two baselines" })).toContainText("Answered");
  await page.getByRole("link", { name: "7. Testing many models" }).click();
  await getButton(page, "Hand in your work").click();
  await expect(page.getByRole("dialog")).toContainText("You have answered 1 of 7 questions");

  await page.goto(site.url);
  const link = page.getByRole("link", { name: "US inflation" });
  await expect(link).toContainText(/Resume at step 7 of 7.*1 of 7 questions answered/);
  await link.click();
  await getButton(page, "Continue").click();
  await expect(getHeadline(page)).toHaveText("Testing many models");
});

test("a teacher starts a lesson from a file and picks its cards, and Home lists its link", async ({ page, site }) => {
  await getButton(page, "Write a lesson").click();
  await chooseFile(page, "Choose your data file", "empty.csv", "");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("empty.csv");
  await chooseFile(page, "Choose your data file", "trains.csv", createTrainsCsv());
  await page.getByLabel("Which column of trains.csv").selectOption("late");
  await getButton(page, "Start writing").click();
  await page.getByLabel("Title of the lesson").fill("Late trains");
  await waitUntilIdle(page);
  await page.getByRole("group", { name: "Cards of Overview" }).getByLabel("ROC curves").uncheck();
  await expect(getCard(page, "ROC curves")).toHaveCount(0);
  await page.getByRole("link", { name: "Preview" }).click();
  await chooseMenuItem(page, "Share");
  await expect(page.locator("#lesson-menu")).toBeHidden();
  await page.getByLabel(/data in the link/).check();
  await page.goto(await page.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(getExperimentPanel(page)).toContainText("Logistic regression");
  await expect(getCard(page, "ROC curves")).toHaveCount(0);

  await page.goto(site.url);
  const entries = page.getByRole("list", { name: "Your lessons" }).getByRole("listitem");
  await expect(entries).toHaveText([/Late trains.*Shared with you/, /Late trains.*Your draft/]);
  await entries.first().getByRole("link").click();
  await waitUntilIdle(page);
  await chooseMenuItem(page, "Open in the workbench");
  await page.getByRole("link", { name: "Holdout", exact: true }).click();
  await getButton(page, "Remove").click();
  await getButton(page, "Remove from this list").click();
  await expect(entries).toHaveCount(1);
  for (const [source, title] of [
    ["Use the open study", "Late trains"],
    ["Use the penguins example", "Penguins"],
  ] as const) {
    await getButton(page, "Write a lesson").click();
    await getButton(page, source).click();
    await expect(page.getByLabel("Title of the lesson")).toHaveValue(title);
    await page.getByRole("link", { name: "Holdout", exact: true }).click();
  }
});

test("a control moves the views and not the text, and the work survives a reload", async ({ page, site }) => {
  await page.goto(`${site.url}#/lesson/credit/4`);
  await expect(getCard(page, "At a cut-off of 0.5")).toBeVisible();
  await expect(page.getByRole("article")).not.toContainText("…");
  const text = await page.getByRole("article").innerText();
  await page.getByRole("slider", { name: "Cut-off" }).press("Home");
  await expect(getCard(page, "At a cut-off of 0.05")).toBeVisible();
  expect(await page.getByRole("article").innerText()).toBe(text);
  await page.getByLabel("Your answer").first().fill("It catches more.");

  await page.getByRole("link", { name: "Next" }).click();
  await waitUntilIdle(page);
  await page.reload();
  await page.getByRole("link", { name: "Back" }).click();
  await expect(page.getByLabel("Your answer").first()).toHaveValue("It catches more.");
  await expect(getCard(page, "At a cut-off of 0.05")).toBeVisible();
  await getButton(page, "Reset").click();
  await expect(getCard(page, "At a cut-off of 0.5")).toBeVisible();

  await chooseMenuItem(page, "Open in the workbench");
  await expect(getHeadline(page)).toHaveText(/Logistic regression/);
  await expect(page.getByRole("link", { name: "Target and features" })).toBeVisible();
});

test("a lesson takes the reader's own file in every step, and keeps it on a reload", async ({ page, site }) => {
  await page.goto(`${site.url}#/lesson/credit/3`);
  await waitUntilIdle(page);
  await chooseFile(page, "Use your own file", "shop.csv", createShopCsv());
  await expect(page.getByRole("alert")).toContainText("no column of classes");
  await chooseFile(page, "Use your own file", "trains.csv", createTrainsCsv());
  await expect(page.getByLabel("Predict")).toHaveValue("late");
  await expect(getExperimentPanel(page)).toContainText("delay");
  await page.reload();
  await expect(getExperimentPanel(page)).toContainText("delay");
  await openHandInDialog(page);
  await expect(page.getByRole("dialog")).toContainText("It includes the data in trains.csv.");
  await getButton(page, "Close").click();
  await page.getByRole("link", { name: "Next" }).click();
  await expect(getExperimentPanel(page)).toContainText("Predicted yes");
  await getButton(page, "Use the lesson's data").click();
  await expect(getExperimentPanel(page)).toContainText("Predicted bad");
  await page.getByRole("link", { name: "Back" }).click();
  await expect(page.getByRole("note")).toContainText("Own file: trains.csv");
  await getButton(page, "Hand in this run instead").click();
  await expect(page.getByRole("note")).toHaveCount(0);
});

test("a teacher writes a lesson, and shares and embeds it without its answers", async ({ page, browser }) => {
  await runShopStudy(page);
  await getButton(page, "Share").click();
  await getButton(page, "Make a lesson of it").click();
  await page.getByLabel("Title of the lesson").fill("Sales");
  await page.getByLabel("Title of the step").fill("A first look");
  const text = "<b>Raw</b> ![a picture](https://example.org/a.png) $e^2$ on {{rows.test}} months";
  await page.getByLabel("Text", { exact: true }).fill(text);
  await page.getByLabel("Add a control").selectOption("Test set: hold out the last");
  await getButton(page, "Add a question").click();
  await page.getByLabel("Question", { exact: true }).fill("Which wins?");
  await page.getByLabel("Answer", { exact: true }).fill("The regression.");
  await getButton(page, "Add a step").click();
  await getButton(page, "Split").click();
  await page.getByRole("textbox", { name: "Hold out the last" }).fill("12");
  await page.keyboard.press("Tab");
  await expect(getExperimentPanel(page)).toContainText("last 12 months");

  await page.reload();
  await expect(getExperimentPanel(page)).toContainText("last 12 months");
  await getButton(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText(/contain no answers\.(?! (However|The answers))/);
  await page.getByLabel("Put the data in the link").check();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.getByLabel("Include the answers").check();
  await getButton(page, "Embed").click();
  const snippet = await page.getByRole("textbox", { name: "Snippet" }).inputValue();

  const readerPage = await browser.newPage();
  await readerPage.goto(link);
  await expect(readerPage.getByRole("article")).toContainText(/<b>Raw<\/b> a picture .* on 24 months/);
  await expect(readerPage.getByRole("article").locator("math msup")).toBeVisible();
  await expect(readerPage.getByRole("article").locator("img, b")).toHaveCount(0);
  await expect(readerPage.getByText("Which wins?")).toBeVisible();
  await expect(readerPage.getByText("Show the answer")).toHaveCount(0);
  await readerPage.getByRole("slider").press("End");
  await expect(getExperimentPanel(readerPage)).toContainText("last 36 months");

  const courseSite = await serveSite();
  await readerPage.goto(courseSite.hostFile("week.html", snippet));
  const embed = readerPage.frameLocator("iframe");
  // The frame has the origin of the tab in which the slider was moved, so it finds that work.
  await embed.getByRole("button", { name: "Continue", exact: true }).click();
  await embed.getByText("Show the answer").click();
  await expect(embed.getByText("The regression.")).toBeVisible();
  await embed.getByRole("link", { name: "Next" }).click();
  await expect(getExperimentPanel(embed)).toContainText("last 12 months");
  await readerPage.close();
  courseSite.close();
});

test("a teacher collects a hundred hand-ins, and reruns and opens one", async ({ page, site }) => {
  await page.goto(`${site.url}#/lesson/credit/4`);
  await page.getByRole("slider", { name: "Cut-off" }).press("Home");
  await expect(getCard(page, "At a cut-off of 0.05")).toBeVisible();
  await waitUntilIdle(page);
  await page.getByLabel("Your answer").first().fill("=More are caught");
  await openHandInDialog(page);
  await page.getByLabel("Your name").fill("Student 000");
  const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Save the file").click()]);
  const bytes = readFileSync(await download.path(), "latin1");
  const createFile = (name: string, content: string) => ({
    name,
    mimeType: "",
    buffer: Buffer.from(content, "latin1"),
  });
  const validFiles = Array.from({ length: 100 }, (_, index) =>
    createFile(`${index}.hand-in`, bytes.replace("Student 000", `Student ${100 + index}`)),
  );

  await page.goto(site.url);
  await page.getByRole("link", { name: "Collect hand-ins" }).click();
  const invalidFiles = [createFile("essay.txt", "Words"), createFile("cut.hand-in", bytes.slice(0, 300))];
  await page.getByLabel("Choose files").setInputFiles([...invalidFiles, ...validFiles]);
  await expect(getHeadline(page)).toHaveText("100 hand-ins");
  await expect(page.getByRole("alert")).toContainText(
    /essay.txt: This is not a .*cut.hand-in: This hand-in is damaged/,
  );
  const row = page.getByRole("row", { name: "Student 142" });
  await expect(row).toContainText(/=More are caught.*Cut-off: 0.5 → 0.05/);

  await row.getByRole("button", { name: "Rerun" }).click();
  await expect(row).toContainText("Same scores in 1 step.");
  await page.reload();
  await expect(row).toContainText("Same scores in 1 step.");
  const [table] = await Promise.all([page.waitForEvent("download"), getButton(page, "CSV file").click()]);
  const csv = readFileSync(await table.path(), "utf8");
  expect(csv.match(/^Student 1\d\d,.*'=More are caught/gm)).toHaveLength(100);
  expect(csv).toMatch(/^Student 142,.*,Same scores in 1 step\.\r?$/m);

  await row.getByRole("button", { name: "Open" }).click();
  await getButton(page, "Open in the workbench").click();
  await expect(getHeadline(page)).toHaveText(/Logistic regression/);
  await page.goBack();
  await expect(getHeadline(page)).toHaveText("100 hand-ins");
  await row.getByRole("button", { name: "Remove", exact: true }).click();
  await getButton(page, "Remove from the table").click();
  await expect(getHeadline(page)).toHaveText("99 hand-ins");
  await getButton(page, "Clear the table").click();
  await getButton(page, "Remove all from this device").click();
  await expect(getHeadline(page)).toHaveText("Collect hand-ins");
});

test("a tab that was left open keeps the answers that another has typed", async ({ page, context, site }) => {
  const otherPage = await context.newPage();
  await page.goto(`${site.url}#/lesson/credit/2`);
  await otherPage.goto(`${site.url}#/lesson/credit/2`);
  await waitUntilIdle(page);
  await otherPage.getByLabel("Your answer").first().fill("From the other tab");
  await expect(page.getByLabel("Your answer").first()).toHaveValue("From the other tab");
  await otherPage.close();
  await page.getByRole("link", { name: "Next" }).click();
  await waitUntilIdle(page);
  await page.reload();
  await page.getByRole("link", { name: "Back" }).click();
  await expect(page.getByLabel("Your answer").first()).toHaveValue("From the other tab");
});
