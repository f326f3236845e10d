import { readFileSync } from "node:fs";
import { expect, type FrameLocator, type Page } from "@playwright/test";
import { openCoursePage } from "./course-site";
import {
  chooseMenuItem,
  createTrainsCsv,
  getButton,
  getExperimentPanel,
  openHandInDialog,
  waitUntilIdle,
} from "./lesson";
import { chooseFile, createShopCsv, test } from "./site";
import { getCard, getHeadline } from "./study";

const getAnswer = (page: Page | FrameLocator) => page.getByLabel("Your answer").first();

/** Returns a lesson file without step or question IDs, whose one step has the question `ask`. */
function createLessonFile(ask: string, source: string, fingerprint?: string): string {
  const experiment = { data: { source, time: "month" }, target: { column: "sales" }, models: [{ model: "naive" }] };
  const steps = [{ title: "Sales", views: ["overview/Scores"], questions: [{ ask }] }];
  return JSON.stringify({ id: "shop", title: "Shop", fingerprint, experiment, steps });
}

test("answers in format 1 open whole, and the next student starts afresh", async ({ page, site }) => {
  const bytes = [...readFileSync(new URL("../crates/storage/tests/samples/answers-1.bin", import.meta.url))];
  await page.evaluate(async (bytes) => {
    const request = indexedDB.open("holdout", 1);
    request.onupgradeneeded = () => ["works", "parts"].map((name) => request.result.createObjectStore(name));
    await new Promise((resolve) => request.addEventListener("success", resolve));
    const transaction = request.result.transaction("parts", "readwrite");
    transaction.objectStore("parts").put(new Uint8Array(bytes), "answers-bbbb08e1aefa6f8f");
    await new Promise((resolve) => transaction.addEventListener("complete", resolve));
  }, bytes);
  await page.goto(`${site.url}#/lesson/credit/4`);
  await expect(page.getByRole("listitem")).toContainText(/Student 1.*2 of 7 answered/);
  await getButton(page, "Continue").click();
  await expect(getAnswer(page)).toHaveValue("It catches more.");
  await expect(getCard(page, "At a cut-off of 0.05")).toBeVisible();
  await page.getByRole("link", { name: "Back" }).click();
  await expect(page.getByRole("note")).toContainText([/Own file: trains.csv/, /has been reworded/]);

  await page.getByRole("link", { name: "Holdout", exact: true }).click();
  await page.getByRole("link", { name: "Who defaults?" }).click();
  await page.getByLabel("Your name").fill("Student 2");
  await getButton(page, "Start afresh").click();
  await getButton(page, "Step 1 of 7").click();
  await page.getByRole("link", { name: "4. Choosing a cut-off" }).click();
  await expect(getCard(page, "At a cut-off of 0.5")).toBeVisible();
  await expect(getAnswer(page)).toHaveValue("");
  await chooseMenuItem(page, "Switch student");
  await page.getByRole("listitem").filter({ hasText: "Student 2" }).getByRole("button", { name: "Delete" }).click();
  await getButton(page, "Delete for good").click();
  await expect(page.getByRole("listitem")).toHaveText([/Student 1/]);
  await chooseFile(page, "Continue from a file", "work.hand-in", Buffer.from(bytes));
  await getButton(page, "None of these is mine").click();
  await expect(getAnswer(page)).toHaveValue("It catches more.");

  // The same site under another path is another course.
  await page.route("**/course/other/**", async (route) =>
    route.fulfill({ response: await route.fetch({ url: route.request().url().replace("/other/", "/lab/") }) }),
  );
  await page.goto(`${site.url.replace("/lab/", "/other/")}#/lesson/credit/4`);
  await page.getByText("Work from other courses on this site").click();
  await getButton(page, "Copy to this course").first().click();
  await expect(getAnswer(page)).toHaveValue("It catches more.");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a framed lesson saves its work, and passes it to a tab without overwriting", async ({ browser, site }) => {
  const course = await openCoursePage(
    browser,
    `<iframe src="${site.url}#/embed-lesson/credit/4" width="1200" height="700"></iframe>`,
  );
  const { frame, page } = course;
  const earlierTab = await page.context().newPage();
  await earlierTab.goto(`${site.url}#/lesson/credit/4`);
  await earlierTab.getByRole("slider", { name: "Cut-off" }).press("End");
  await getAnswer(earlierTab).fill("From the tab");
  await waitUntilIdle(earlierTab);
  await earlierTab.goto("about:blank");

  await page.bringToFront();
  await waitUntilIdle(frame);
  await chooseFile(frame, "Use your own file", "trains.csv", createTrainsCsv());
  await expect(getExperimentPanel(frame)).toContainText("Predicted yes");
  await getAnswer(frame).fill("From the frame");
  const [download] = await Promise.all([page.waitForEvent("download"), getButton(frame, "Save my work").click()]);
  await page.reload();
  await expect(getAnswer(frame)).toHaveValue("From the frame");

  const [tab] = await Promise.all([page.context().waitForEvent("page"), frame.getByText("Open in Holdout").click()]);
  await getButton(tab, "Merge").click();
  await expect(getExperimentPanel(tab)).toContainText("Predicted yes");
  await expect(getAnswer(tab)).toHaveValue("From the tab");
  await getButton(tab, "Use this answer").click();
  await expect(getAnswer(tab)).toHaveValue("From the frame");
  await getButton(tab, "Use that run").click();
  await expect(tab.getByText(/another saved run of this step \(Cut-off/)).toBeVisible();
  await getButton(tab, "Discard that run").click();
  await expect(tab.getByRole("note")).toHaveText([/From the tab/]);

  await chooseMenuItem(tab, "Switch student");
  await getButton(tab, "Delete").click();
  await getButton(tab, "Delete for good").click();
  await expect(tab.getByText("Nobody has saved work")).toBeVisible();
  await chooseFile(tab, "Continue from a file", "work.hand-in", readFileSync(await download.path()));
  await expect(getAnswer(tab)).toHaveValue("From the frame");
  await expect(tab.getByLabel("Predict", { exact: true })).toHaveValue("late");
  await course.close();
});

test("a student's work follows the versions of a teacher's lesson", async ({ page, site }) => {
  const url = site.hostFile("shop.csv", createShopCsv());
  await chooseFile(page, "Open an experiment", "shop.json", createLessonFile("Which model wins?", url));
  await getAnswer(page).fill("The naive one");
  await chooseMenuItem(page, "Adapt this lesson");
  await getButton(page, "Remove this question").click();
  await getButton(page, "Add a step").click();
  await getButton(page, "Remove this step").click();
  await expect(page.getByText("Removed the step")).toBeVisible();
  await getButton(page, "Undo the removal").click();
  await page.reload();
  await getButton(page, "Undo the removal").click();
  const question = page.getByLabel("Question", { exact: true });
  await expect(question).toHaveValue("Which model wins?");
  const keepsAnswers = page.getByLabel("Students keep their answers to the earlier wording");
  await question.fill("Name the best forecast.");
  await expect(keepsAnswers).not.toBeChecked();
  await keepsAnswers.check();
  await waitUntilIdle(page);
  await getButton(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await getButton(page, "Close").click();
  await getButton(page, "Copy as a separate lesson").click();
  await expect(page.getByLabel("Title of the lesson")).toHaveValue("Shop (copy)");

  site.hostFile("shop.csv", createShopCsv(110));
  await page.goto("about:blank");
  await page.goto(link);
  await getButton(page, "Continue").click();
  await expect(getAnswer(page)).toHaveValue("The naive one");
  await getButton(page, "My answer still applies").click();
  await expect(page.getByRole("note")).toContainText([/has changed since this lesson was made/]);

  await page.goto(site.url);
  await chooseFile(
    page,
    "Open an experiment",
    "shop.json",
    createLessonFile("How many rows?", "/files/missing.csv", "1"),
  );
  await getButton(page, "Continue").click();
  await expect(getAnswer(page)).toHaveValue("");
  await expect(page.getByRole("note")).toContainText("The naive one");
  await getButton(page, "Discard").click();
  await getButton(page, "Discard for good").click();
  await chooseFile(page, "Choose the file", "copy.csv", createShopCsv());
  await expect(page.getByRole("note")).toContainText("copy.csv is not the file");
  await chooseFile(page, "Choose another file", "other.csv", createShopCsv(100));
  await waitUntilIdle(page);
  await openHandInDialog(page);
  await page.getByLabel("Your name").fill("Student 1");
  const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Save the file").click()]);
  await getButton(page, "Use the lesson's URL").click();
  await expect(getExperimentPanel(page)).toContainText("404");
  await page.goto(`${site.url}#/hand-ins`);
  await chooseFile(page, "Choose files", "one.hand-in", readFileSync(await download.path()));
  await expect(page.getByRole("row", { name: "Student 1" })).toContainText("Data differs from the lesson's: other.csv");
});

test("a demonstration survives a reload, and Share says that bundled answers are public", async ({ page, site }) => {
  await page.goto(`${site.url}#/lesson/spending/1`);
  await getButton(page, "0.3").click();
  await waitUntilIdle(page);
  await page.reload();
  await expect(getButton(page, "0.3")).toHaveAttribute("aria-pressed", "true");
  await chooseMenuItem(page, "Adapt this lesson");
  await getButton(page, "Remove this step").click();
  await getButton(page, "Dismiss").click();
  await expect(getHeadline(page)).toHaveText("Scaling the inputs");
  await getButton(page, "Share").click();
  await expect(page.getByRole("dialog")).toContainText("6 questions from Holdout's own lessons");
});
