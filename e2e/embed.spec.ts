import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, type FrameLocator, type Page } from "@playwright/test";
import { openCoursePage } from "./course-site";
import { openHandInDialog } from "./lesson";
import { chooseFile, createShopCsv, serveSite, test } from "./site";
import { getCard, getHeadline, runShopStudy } from "./study";

const LINK_SAMPLE_PATH = join(import.meta.dirname, "../crates/storage/tests/samples/link-1.txt");

/** Records every message that the host page receives in `messages`. */
const MESSAGE_RECORDER =
  "<script>messages = []; addEventListener('message', ({ data }) => messages.push(data))</script>";

const getSnippet = (page: Page) => page.getByRole("textbox", { name: "Snippet" }).inputValue();

const listNonHeightMessages = (page: Page) =>
  page.evaluate("messages.filter((message) => !/^holdout-height \\d+$/.test(message))");

async function openInHoldout(page: Page, frame: FrameLocator): Promise<Page> {
  const [tab] = await Promise.all([
    page.waitForEvent("popup"),
    frame.getByRole("link", { name: "Open in Holdout" }).click(),
  ]);
  return tab;
}

async function createEmbedSnippet(page: Page, { includesData = true } = {}): Promise<string> {
  await runShopStudy(page);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Put the data in the link").setChecked(includesData);
  await page.getByRole("button", { name: "Embed" }).click();
  await page.getByLabel("Add a control").selectOption("Test set: hold out the last");
  const upperLimit = page.getByRole("spinbutton", { name: "To" });
  await upperLimit.fill("500");
  await upperLimit.blur();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/The limit was set to 11\d\. Holding out/);
  await upperLimit.fill("30");
  await upperLimit.blur();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveCount(0);
  await page.getByLabel("Let readers use their own file").check();
  await page.getByLabel("Include the script that resizes the frame automatically").check();
  await expect(page.frameLocator("dialog iframe").getByText("Drop your own file")).toBeVisible();
  return getSnippet(page);
}

test("an embed runs on another origin with storage blocked, and its control moves it", async ({ page, browser }) => {
  const courseSite = await serveSite();
  const url = courseSite
    .hostFile("week.html", MESSAGE_RECORDER + (await createEmbedSnippet(page)))
    .replace("127.0.0.1", "localhost");
  const readerPage = await browser.newPage();
  await readerPage.addInitScript(() => {
    for (const name of ["indexedDB", "localStorage", "caches"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("blocked", "SecurityError");
        },
      });
    }
  });
  await readerPage.goto(url);
  const embed = readerPage.frameLocator("iframe");
  await expect(getCard(embed, "Scores")).toContainText("OLS");
  await expect(readerPage.locator("iframe")).toHaveAttribute("style", /height: \d{4}px/);

  await embed.getByRole("slider").press("End");
  await expect(getHeadline(embed)).toHaveText(/last 30 months/);
  const tab = await openInHoldout(readerPage, embed);
  await expect(getHeadline(tab)).toHaveText(/last 30 months/);
  await tab.close();

  await chooseFile(embed, "Choose a file", "mine.csv", createShopCsv(50, "tickets"));
  await expect(getCard(embed, "Forecast and actual")).toContainText("tickets");
  await embed.getByRole("button", { name: "Reset" }).click();
  await expect(getHeadline(embed)).toHaveText(/last 24 months/);
  expect(await listNonHeightMessages(readerPage)).toEqual([]);
  await readerPage.close();
  courseSite.close();
});

test("of ten embeds only those in sight start, and idle workers are released", async ({ page, browser }) => {
  const courseSite = await serveSite();
  // Without `loading`, as some course sites strip it.
  const frame = (await createEmbedSnippet(page)).split("\n")[0]?.replace('loading="lazy"', "") ?? "";
  const readerPage = await browser.newPage({ viewport: { width: 700, height: 600 } });
  await readerPage.goto(courseSite.hostFile("ten.html", frame.repeat(10)));
  const getEmbed = (index: number) => readerPage.locator("iframe").nth(index).contentFrame();
  await expect(getHeadline(getEmbed(0))).toHaveText(/has the lowest/);
  await expect.poll(() => readerPage.workers().length).toBe(0);
  await expect(getEmbed(9).locator("body.embedded")).toBeAttached();
  await expect(getEmbed(9).getByRole("main")).toHaveCount(0);
  await readerPage.locator("iframe").last().scrollIntoViewIfNeeded();
  await expect(getHeadline(getEmbed(9))).toHaveText(/has the lowest/);
  await readerPage.close();
  courseSite.close();
});

test("a reader's file, target and controls survive a reload, and open in a new tab", async ({ page, browser }) => {
  const snippet = await createEmbedSnippet(page, { includesData: false });
  const { page: readerPage, frame, close } = await openCoursePage(browser, MESSAGE_RECORDER + snippet);
  await chooseFile(frame, "Choose a file", "mine.csv", createShopCsv(90, "tickets"));
  await expect(frame.getByLabel("Predict")).toHaveValue("tickets");
  await frame.getByLabel("Predict").selectOption("visits");
  await frame.getByRole("slider").press("End");
  await expect(getHeadline(frame)).toHaveText(/last 30 months/);

  await readerPage.reload();
  await expect(getHeadline(frame)).toHaveText(/last 30 months/);
  await expect(frame.getByLabel("Predict")).toHaveValue("visits");
  const [download] = await Promise.all([
    readerPage.waitForEvent("download"),
    frame.getByRole("button", { name: "Save my work" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe("mine.csv.holdout");

  const tab = await openInHoldout(readerPage, frame);
  await expect(getHeadline(tab)).toHaveText(/last 30 months/);
  await expect(getCard(tab, "Forecast and actual")).toContainText("visits");
  expect(await listNonHeightMessages(readerPage)).toEqual([]);
  await close();
});

test("the quick forecast is embedded with its data, or as an empty drop zone", async ({ page, browser }) => {
  await chooseFile(page, "Choose a file", "shop.csv", createShopCsv(48));
  await expect(getHeadline(page)).toHaveText(/sales.*about/);
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Put the data in the link").check();
  await page.getByRole("button", { name: "Embed" }).click();
  const forecastSnippet = await getSnippet(page);
  await page.getByRole("button", { name: "An empty forecast, for the reader's own file" }).click();
  await expect(page.getByRole("textbox", { name: "Snippet" })).toHaveValue(/#\/embed\/forecast"/);
  const html = `<div style="width: 600px">${await getSnippet(page)}${forecastSnippet}</div>`;
  await page.keyboard.press("Escape");

  const { page: readerPage, frame, close } = await openCoursePage(browser, html);
  await chooseFile(frame, "Choose a file", "mine.csv", createShopCsv(48, "tickets"));
  await expect(getHeadline(frame)).toHaveText(/tickets.*about/);
  await frame.getByLabel("Column", { exact: true }).selectOption("visits");
  await expect(getHeadline(frame)).toHaveText(/visits.*about/);
  await readerPage.reload();
  await expect(getHeadline(frame)).toHaveText(/visits.*about/);
  expect(await frame.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth)).toBe(0);
  await expect(frame.getByRole("button", { name: "Explore the data" })).toBeHidden();
  await frame.getByRole("button", { name: "Download", exact: true }).click();
  await frame.getByRole("button", { name: "Copy the cells" }).click();
  await expect(frame.getByRole("button", { name: "Copied" })).toBeVisible();
  await readerPage.keyboard.press("Escape");
  const tab = await openInHoldout(readerPage, frame);
  await expect(getHeadline(tab)).toHaveText(/visits.*about/);
  await tab.close();
  await chooseFile(frame, "Use your own file", "other.csv", createShopCsv(36, "orders"));
  await expect(getHeadline(frame)).toHaveText(/orders.*about/);
  await frame.getByRole("button", { name: "Reset" }).click();
  await expect(getHeadline(frame)).toHaveText(/Drop a spreadsheet/);

  await readerPage.locator("iframe").last().scrollIntoViewIfNeeded();
  await expect(getHeadline(readerPage.locator("iframe").last().contentFrame())).toHaveText(/sales.*about/);
  await close();
});

test("a tab requests no handoff from an opener of another origin", async ({ browser, site }) => {
  const link = (await readFile(LINK_SAMPLE_PATH, "utf8")).trim();
  const html = `${MESSAGE_RECORDER}<a href="${site.url}#/link/${link}" target="holdout-handoff-1" rel="opener">Open</a>`;
  const { page: coursePage, close } = await openCoursePage(browser, html);
  const [tab] = await Promise.all([coursePage.waitForEvent("popup"), coursePage.getByRole("link").click()]);
  await expect(tab.getByText("Your work did not arrive")).toBeVisible();
  expect(await coursePage.evaluate("messages")).toEqual([]);
  await close();
});

for (const hasScript of [true, false]) {
  test(`a tall framed lesson follows its reader, ${hasScript ? "with" : "without"} embed.js`, async ({
    browser,
    site,
  }) => {
    const spacer = '<div style="height: 1500px"></div>';
    const script = hasScript ? `<script src="${site.url}embed.js"></script>` : "";
    const iframe = `<iframe src="${site.url}#/embed-lesson/credit/1" width="600" height="5000"></iframe>`;
    const { page, frame, close } = await openCoursePage(browser, script + iframe + spacer);
    await expect(frame.locator(".chart").first()).toBeVisible();
    await frame.getByRole("link", { name: "Go to step 2" }).evaluate((link) => link.scrollIntoView());
    await expect(getHeadline(frame)).not.toBeInViewport();
    await frame.getByRole("link", { name: "Go to step 2" }).click();
    await expect(getHeadline(frame)).toHaveText("Preparing the data");
    await expect(getHeadline(frame)).toBeInViewport();

    await openHandInDialog(frame);
    await expect(frame.getByRole("dialog")).toBeInViewport({ ratio: 1 });
    await expect(frame.getByRole("button", { name: "More" })).toBeInViewport();
    // The sandbox lacks allow-forms.
    await frame.getByLabel("Your name").fill("Student");
    const [download] = await Promise.all([page.waitForEvent("download"), frame.getByLabel("Your name").press("Enter")]);
    expect(download.suggestedFilename()).toMatch(/^Student/);

    await chooseFile(frame, "Use your own file", "shop.csv", createShopCsv());
    await expect(frame.getByRole("alert")).toBeInViewport({ ratio: 1 });
    await close();
  });
}
