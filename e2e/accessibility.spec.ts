import { existsSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import axe from "axe-core";
import { SCREEN_SCENARIOS, waitUntilRendered } from "./all-screens";
import { test } from "./site";
import { getCard, getHeadline, getRunButton } from "./study";

declare global {
  interface Window {
    axe: typeof axe;
  }
}

const WCAG_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
/** Each screen is checked with both settings. 320 px is the minimum width that WCAG requires. */
const DISPLAY_SETTINGS = [
  { colorScheme: "light", width: 1360 },
  { colorScheme: "dark", width: 320 },
] as const;

async function findViolations(page: Page): Promise<string[]> {
  if (await page.evaluate(() => !window.axe)) await page.evaluate(axe.source);
  return page.evaluate(async (runOnly) => {
    // A button that happens to have scrolled halfway under the header would count as too small.
    scrollTo({ top: 0, behavior: "instant" });
    const { violations } = await window.axe.run({ runOnly, iframes: false, resultTypes: ["violations"] });
    return violations.map((violation) => `${violation.id} at ${violation.nodes[0]?.html.slice(0, 160)}`);
  }, WCAG_TAGS);
}

/** Lists the elements that overflow horizontally, except tables and code, which scroll. */
const findOverflows = (page: Page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, dialog[open], :popover-open, .card:not(.listing)")]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map(
        (element) => `${element.tagName}.${element.className} overflows: ${element.textContent?.trim().slice(0, 40)}`,
      ),
  );

interface Trace {
  name?: string;
  type: string;
  mode?: string;
  fill?: string;
  showlegend?: boolean;
  line?: { dash?: string; width?: number };
  marker?: { symbol?: unknown; pattern?: unknown };
}

const findChartDefects = (page: Page) =>
  page.locator(".chart").evaluateAll((charts) =>
    charts.flatMap((chart) => {
      const card = chart.closest(".card");
      const traces = (chart as unknown as { data: Trace[] }).data;
      const traceStyles = traces
        .filter((trace) => trace.name && trace.showlegend !== false && !trace.fill)
        .map(({ type, mode, line, marker }) =>
          JSON.stringify([type, mode, line?.dash, line?.width, marker?.symbol, marker?.pattern]),
        );
      return [
        !card?.querySelector(".caption, .lead")?.textContent && "has no sentence",
        !card?.querySelector("[aria-label^='Data,']") && "has no table",
        new Set(traceStyles).size < traceStyles.length && "tells its series apart by colour alone",
      ]
        .filter(Boolean)
        .map((defect) => `"${chart.ariaLabel}" ${defect}`);
    }),
  );

async function findBrokenLinks(page: Page): Promise<string[]> {
  const hrefs = await page
    .locator("a.manual")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href") ?? ""));
  const getSourceUrl = (href: string) => new URL(href.replace(/manual\/(.*)html/, "../docs/$1md"), import.meta.url);
  return hrefs.filter((href) => href !== "manual/index.html" && !existsSync(getSourceUrl(href)));
}

for (const [name, visitScreens] of Object.entries(SCREEN_SCENARIOS)) {
  test(`${name}: every screen meets WCAG 2.2 AA, light and wide or dark and narrow`, async ({ page, site }) => {
    test.slow();
    const [defects, settings] = [new Set<string>(), [...DISPLAY_SETTINGS]];
    await visitScreens(page, site, async (screen) => {
      for (const { colorScheme, width } of settings) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 850 });
        await waitUntilRendered(page);
        for (const defect of await findViolations(page)) defects.add(`${screen}, ${colorScheme}: ${defect}`);
        for (const defect of await findOverflows(page)) defects.add(`${screen}, ${width} px: ${defect}`);
      }
      for (const defect of [...(await findChartDefects(page)), ...(await findBrokenLinks(page))])
        defects.add(`${screen}: ${defect}`);
      // The next screen starts with the current settings, which saves one render.
      settings.reverse();
    });
    expect([...defects]).toEqual([]);
  });
}

test("a forecast becomes a study, which is edited, run, read and shared by keyboard alone", async ({ page }) => {
  const inspectFocus = () =>
    page.evaluate(() => {
      const control = document.activeElement?.closest("label.button") ?? document.activeElement ?? document.body;
      const { left, top, width, height } = control.getBoundingClientRect();
      const isCovered =
        !control.closest(".top, dialog") &&
        document.elementFromPoint(left + width / 2, top + height - 1)?.closest(".top");
      return {
        isSeen: control === document.body || (getComputedStyle(control).outlineStyle !== "none" && !isCovered),
        html: control.outerHTML.slice(0, 120),
      };
    });
  const moveFocusTo = async (target: Locator, key = "Tab") => {
    await expect(target).toBeEnabled();
    for (let pressCount = 0; !(await target.evaluate((element) => element === document.activeElement)); pressCount++) {
      expect(pressCount).toBeLessThan(60);
      await page.keyboard.press(key);
      const { isSeen, html } = await inspectFocus();
      expect(isSeen, html).toBe(true);
    }
  };
  const activateControl = async (target: Locator, key?: string) => {
    await moveFocusTo(target, key);
    await page.keyboard.press("Enter");
  };
  const getButton = (name: string) => page.getByRole("button", { name, exact: true });

  await activateControl(getButton("Try air passengers"));
  await expect(page.getByRole("main")).toBeFocused();
  await expect(page).toHaveTitle("Air passengers · Holdout");
  await activateControl(getButton("Open in the workbench"), "Shift+Tab");
  await expect(getHeadline(page)).toContainText("has the lowest");
  await expect(getHeadline(page)).toBeFocused();

  await activateControl(page.getByRole("link", { name: "Split and resampling" }), "Shift+Tab");
  await expect(getHeadline(page)).toBeFocused();
  await expect(page).toHaveTitle(/^Split and resampling · /);
  await moveFocusTo(page.getByRole("textbox", { name: "Hold out the last" }));
  await page.keyboard.type("18");
  await activateControl(getRunButton(page), "Shift+Tab");
  await expect(getHeadline(page)).toContainText("last 18 months");

  const tab = page.getByRole("link", { name: "Forecasts", exact: true });
  await activateControl(tab);
  await expect(getCard(page, "All test-set forecasts")).toBeVisible();
  await expect(tab).toBeFocused();
  const chart = getCard(page, "Forecast and actual");
  await expect(chart.getByRole("img").first()).toHaveAccessibleName(/runs from \d+.* to \d+/);
  await activateControl(chart.getByRole("button", { name: "Data, download" }));
  await activateControl(getButton("Show the data"));
  await moveFocusTo(chart.getByRole("region"));

  for (const close of [() => page.keyboard.press("Escape"), () => activateControl(getButton("Close"))]) {
    await activateControl(getButton("Share"), "Shift+Tab");
    await expect(page.locator("dialog:focus-within")).toBeVisible();
    await close();
    await expect(getButton("Share")).toBeFocused();
  }
});
