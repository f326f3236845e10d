import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { test } from "../site";

/** The browser operations that the user flows need. Selectors are XPath, which every driver supports. */
export interface Driver {
  /** Loads `url` as a new document, even if only its fragment differs. */
  open(url: string): Promise<void>;
  reload(): Promise<void>;
  press(xpath: string): Promise<void>;
  type(xpath: string, text: string): Promise<void>;
  /** Clicks the element at `xpath`, and returns the downloaded file. */
  download(xpath: string): Promise<Buffer>;
  evaluate<Result>(
    script: (...scriptArguments: string[]) => Result,
    ...scriptArguments: string[]
  ): Promise<Awaited<Result>>;
}

export const formatCall = (script: (...scriptArguments: string[]) => unknown, scriptArguments: string[]) =>
  `(${script})(...${JSON.stringify(scriptArguments)})`;

function createPlaywrightAdapter(page: Page, hasTouch: boolean): Driver {
  const locateElement = (xpath: string) => page.locator(`xpath=${xpath}`).first();
  const press = (xpath: string) => (hasTouch ? locateElement(xpath).tap() : locateElement(xpath).click());
  return {
    async open(url) {
      await page.goto("about:blank");
      await page.goto(url);
    },
    async reload() {
      await page.reload();
    },
    press,
    type: (xpath, text) => locateElement(xpath).pressSequentially(text),
    async download(xpath) {
      const [download] = await Promise.all([page.waitForEvent("download"), press(xpath)]);
      return readFile(await download.path());
    },
    evaluate: (script, ...scriptArguments) => page.evaluate(formatCall(script, scriptArguments)),
  };
}

export const testWithDriver = test.extend<{ driver: Driver }>({
  driver: ({ page, hasTouch }, use) => use(createPlaywrightAdapter(page, hasTouch)),
});
