// Layout checks for result views and lesson steps. Each returns a description of every defect that it finds.

import type { Page } from "@playwright/test";

/** The smallest common laptop and projector resolution. */
export const LAPTOP_VIEWPORT = { width: 1366, height: 768 };

/** Checks that the first chart, if there is one, is whole in the viewport without scrolling. */
export const findFirstChartDefects = (page: Page): Promise<string[]> =>
  page.evaluate(() => {
    const MIN_CHART_HEIGHT = 150;
    scrollTo({ top: 0, behavior: "instant" });
    const charts = [...document.querySelectorAll("main :is(.chart, .tree, .windows)")];
    const chart = charts.find((element) => element.checkVisibility());
    if (!chart) return [];
    const { top, bottom, left, right, height } = chart.getBoundingClientRect();
    const title = chart.closest(".card")?.querySelector("h2")?.textContent;
    if (top < 0 || left < 0 || bottom > innerHeight + 1 || right > innerWidth + 1)
      return [`"${title}" spans y = ${Math.round(top)} to ${Math.round(bottom)}, outside the viewport`];
    return chart.matches(".chart") && height < MIN_CHART_HEIGHT ? [`"${title}" is only ${height} px high`] : [];
  });

/** Checks for content that is cut off or needs a scrollbar, and for line labels that overlap. */
export const findClippedContent = (page: Page): Promise<string[]> =>
  page.evaluate(() => {
    // A table of data with more columns or rows than these is meant to scroll.
    const [MAX_COLUMN_COUNT, MAX_ROW_COUNT] = [10, 14];
    const TOLERANCE_PX = 2;
    const findVisible = (selector: string, root: ParentNode = document) =>
      [...root.querySelectorAll(selector)].filter((element) => element.checkVisibility());
    const getTitle = (element: Element) =>
      element.closest(".card")?.querySelector("h2")?.textContent ?? `${element.tagName}.${element.className}`;
    const defects: string[] = [];

    for (const element of findVisible("html, main .card, main .listing, main .tree, main .controls, main .tabs")) {
      const isTable = element.matches(".listing");
      const isLong = isTable && element.querySelectorAll("tbody tr").length > MAX_ROW_COUNT;
      const isWide = isTable && element.querySelectorAll("thead th").length > MAX_COLUMN_COUNT;
      if (!isWide && element.scrollWidth > element.clientWidth + TOLERANCE_PX)
        defects.push(`"${getTitle(element)}" needs ${element.scrollWidth} px of width, and has ${element.clientWidth}`);
      if (isTable && !isLong && element.scrollHeight > element.clientHeight + TOLERANCE_PX)
        defects.push(`"${getTitle(element)}" hides some of its rows`);
    }

    for (const chart of findVisible("main .chart")) {
      const frame = chart.getBoundingClientRect();
      for (const label of findVisible(".annotation-text, .xtitle, .ytitle, .ytick text", chart)) {
        const box = label.getBoundingClientRect();
        const overhang = [
          frame.left - box.left,
          box.right - frame.right,
          frame.top - box.top,
          box.bottom - frame.bottom,
        ];
        if (box.width > 0 && Math.max(...overhang) > TOLERANCE_PX)
          defects.push(`"${getTitle(chart)}" cuts off the label "${label.textContent}"`);
      }
      const centres = findVisible(".annotation-text", chart)
        .map((label) => ({ label, box: label.getBoundingClientRect() }))
        .map(({ label, box }) => ({ label, y: box.top + box.height / 2 }))
        .sort((a, b) => a.y - b.y);
      centres.forEach(({ label, y }, index) => {
        const gap = y - (centres[index - 1]?.y ?? Number.NEGATIVE_INFINITY);
        if (gap < Number.parseFloat(getComputedStyle(label).fontSize))
          defects.push(`"${getTitle(chart)}" draws the label "${label.textContent}" over another`);
      });
    }
    return defects;
  });

/** Runs both checks. Call `waitUntilRendered` first. */
export async function findLayoutDefects(page: Page): Promise<string[]> {
  return [...(await findFirstChartDefects(page)), ...(await findClippedContent(page))];
}
