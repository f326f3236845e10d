import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { test as base, expect, type FrameLocator, type Page } from "@playwright/test";

const SITE_DIRECTORY = process.env.HOLDOUT_SITE ?? join(import.meta.dirname, "../dist");
const BASE_PATH = "/course/lab/";
// .wasm is omitted on purpose: some hosts do not send its MIME type.
const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

/** Returns whether it has taken over the response. */
export type RequestHandler = (request: IncomingMessage, response: ServerResponse) => boolean;

export interface Site {
  url: string;
  /** Serves `content` on the site's origin, and returns its URL. */
  hostFile(name: string, content: string | Buffer, headers?: Record<string, string>): string;
  /** Passes every later request to `handler` first. */
  intercept(handler: RequestHandler): void;
  /** Adds `html` to the head of the page. */
  addToHead(html: string): void;
  /** Simulates a new deployment: the assets directory is renamed, and the old one returns 404. */
  deploy(): void;
  /** Responds to every later request with a 301 redirect to the same path on the origin of `url`. */
  moveTo(url: string): void;
  close(): void;
}

/**
 * Serves dist/ like a static host: under a sub-path, with no special header but CORS (if `isShared`).
 * With `stripsHtml`, it redirects `NAME.html` to `NAME`, and `index.html` to its directory.
 */
export async function serveSite({ isShared = true, stripsHtml = false } = {}): Promise<Site> {
  const hostedFiles = new Map<string, { content: string | Buffer; headers?: Record<string, string> }>();
  let isDeployed = false;
  let newOrigin = "";
  let requestHandler: RequestHandler | undefined;
  let headHtml = "";
  const server = createServer(async (request, response) => {
    if (requestHandler?.(request, response)) return;
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const location = newOrigin + (stripsHtml ? pathname.replace(/(index)?\.html$/, "") : pathname);
    if (location !== pathname) {
      response.writeHead(301, { location }).end();
      return;
    }
    const filePath = pathname.replace(/\/$/, "/index.html");
    const path = stripsHtml && !extname(filePath) ? `${filePath}.html` : filePath;
    const readSiteFile = async () => {
      const [, assetsDirectory = "", newBuildSuffix] = /(assets-[0-9a-f]{16})(-new)?/.exec(path) ?? [];
      if (assetsDirectory && Boolean(newBuildSuffix) !== isDeployed) return undefined;
      const bytes = await readFile(join(SITE_DIRECTORY, path.slice(BASE_PATH.length).replace("-new", ""))).catch(
        () => undefined,
      );
      return isDeployed && !assetsDirectory ? bytes?.toString().replace(/assets-[0-9a-f]{16}/g, "$&-new") : bytes;
    };
    const body = hostedFiles.get(path)?.content ?? (path.startsWith(BASE_PATH) ? await readSiteFile() : undefined);
    const type = CONTENT_TYPES[extname(path)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, {
      "content-type": type,
      ...(isShared && { "access-control-allow-origin": "*" }),
      ...hostedFiles.get(path)?.headers,
    });
    response.end(path === `${BASE_PATH}index.html` ? body?.toString().replace("<title>", `${headHtml}<title>`) : body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: origin + BASE_PATH,
    hostFile(name, content, headers) {
      hostedFiles.set(`/files/${name}`, { content, headers });
      return `${origin}/files/${name}`;
    },
    intercept(handler) {
      requestHandler = handler;
    },
    addToHead(html) {
      headHtml += html;
    },
    deploy() {
      isDeployed = true;
    },
    moveTo(url) {
      newOrigin = new URL(url).origin;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Every test starts on Home, and fails if the page throws or breaks its Content-Security-Policy. */
export const test = base.extend<{ site: Site }>({
  site: [
    async ({ page }, use) => {
      const site = await serveSite();
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(String(error)));
      page.on("console", (message) => {
        if (/panicked|Content Security Policy/.test(message.text())) errors.push(message.text());
      });
      await page.goto(site.url);
      await page.waitForFunction(() => window.holdout);
      await use(site);
      site.close();
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});

export interface Results {
  models: Record<string, { predictions: number[]; loss_curve?: number[]; test: Record<string, number> }>;
  notes: string[];
  run: { device: string };
}

export interface RunOptions {
  device?: "auto" | "cpu" | "gpu";
  workers?: number;
}

declare global {
  interface Window {
    holdout: { run(experiment: object, options?: RunOptions): Promise<Results> };
  }
}

export function runExperiment(page: Page, experiment: object, options: RunOptions = {}): Promise<Results> {
  return page.evaluate(({ experiment, options }) => window.holdout.run(experiment, options), { experiment, options });
}

export async function goToStep(page: Page, step: string): Promise<void> {
  await page.getByRole("navigation", { name: "Steps" }).getByRole("link", { name: step }).first().click();
}

export async function chooseFile(
  page: Page | FrameLocator,
  button: string,
  name: string,
  content: string | Buffer,
): Promise<void> {
  const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
  await page.getByLabel(button, { exact: true }).setInputFiles(file);
}

export async function dropFile(page: Page, name: string, content: string, targetSelector = "body"): Promise<void> {
  await page.evaluate(
    ({ name, content, onto: targetSelector }) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], name));
      document
        .querySelector(targetSelector)
        ?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    { name, content, onto: targetSelector },
  );
}

/** Synthetic monthly data in which `sales` depends on the previous month's `visits`. */
export function createShopCsv(months = 120, sales = "sales"): string {
  const generateNoise = (month: number, salt: number) => Math.sin(month * month * salt);
  const rows = Array.from({ length: months }, (_, month) => {
    const date = new Date(Date.UTC(2010, month, 1)).toISOString().slice(0, 10);
    const sold = 100 + 8 * generateNoise(month - 1, 0.7) + generateNoise(month, 1.9);
    return [date, sold.toFixed(2), (50 + 10 * generateNoise(month, 0.7)).toFixed(2)].join(",");
  });
  return [`month,${sales},visits`, ...rows, ""].join("\n");
}
