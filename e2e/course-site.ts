import type { Browser, FrameLocator, Page } from "@playwright/test";
import { serveSite } from "./site";

/** The sandbox that docs/teaching.md requires. It lacks `allow-forms`. */
export const SANDBOX = "allow-scripts allow-same-origin allow-popups allow-downloads";

export interface CoursePage {
  page: Page;
  /** The first frame of the page. */
  frame: FrameLocator;
  close(): Promise<void>;
}

/**
 * Opens `html` in a new browser context, with `SANDBOX` on every iframe. It is served from localhost, which is another
 * site than 127.0.0.1, so the frames' storage is partitioned.
 */
export async function openCoursePage(browser: Browser, html: string): Promise<CoursePage> {
  const courseSite = await serveSite();
  const content = `<!doctype html><meta charset="utf-8">${html.replaceAll("<iframe ", `<iframe sandbox="${SANDBOX}" `)}`;
  const context = await browser.newContext();
  const page = await context.newPage();
  await page.goto(courseSite.hostFile("week.html", content).replace("127.0.0.1", "localhost"));
  return {
    page,
    frame: page.locator("iframe").first().contentFrame(),
    async close() {
      await context.close();
      courseSite.close();
    },
  };
}
