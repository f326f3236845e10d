// Playwright supports only its patched builds of Firefox and WebKit. WebDriver drives the stock ones.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { expect, test } from "@playwright/test";
import { type Driver, formatCall } from "../user-flows/driver";

type SendCommand = <Value>(method: string, path: string, body?: object) => Promise<Value>;

declare global {
  interface Window {
    downloadedBlob?: Blob;
  }
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

function createCommandSender(baseUrl: string): SendCommand {
  return async (method, path, body) => {
    const headers = { "content-type": "application/json" };
    const response = await fetch(baseUrl + path, { method, headers, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path} ${JSON.stringify(body)}: ${value.error} ${value.message}`);
    return value;
  };
}

/** Captures the blob of a download link, because a real download would open a save dialog. */
function interceptDownloads(): void {
  const blobs = new Map<string, Blob>();
  const create = URL.createObjectURL;
  window.downloadedBlob = undefined;
  URL.createObjectURL = (blob) => {
    const url = create(blob);
    blobs.set(url, blob as Blob);
    return url;
  };
  HTMLAnchorElement.prototype.click = function () {
    window.downloadedBlob = blobs.get(this.href);
  };
}

/** Returns the centre of the element at `xpath`, or in `miss` the reason that a click would not reach it. */
function findClickPoint(xpath = ""): { x?: number; y?: number; miss?: string } {
  const element = document.evaluate(xpath, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
  if (!(element instanceof Element)) return { miss: "it is absent" };
  element.scrollIntoView({ block: "center" });
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [Math.round(left + width / 2), Math.round(top + height / 2)];
  const hit = document.elementFromPoint(x, y);
  return element.contains(hit) ? { x, y } : { miss: `at ${x}, ${y} is ${hit?.outerHTML.slice(0, 200)}` };
}

function createWebDriverAdapter(sendCommand: SendCommand): Driver {
  const performActions = (type: string, actions: object[]) =>
    sendCommand("POST", "/actions", { actions: [{ type, id: type, actions }] });
  const driver: Driver = {
    async open(url) {
      await sendCommand("POST", "/url", { url: "about:blank" });
      await sendCommand("POST", "/url", { url });
    },
    reload: () => sendCommand("POST", "/refresh", {}),
    async press(xpath) {
      await expect.poll(() => driver.evaluate(findClickPoint, xpath), { message: xpath }).not.toHaveProperty("miss");
      const move = { type: "pointerMove", ...(await driver.evaluate(findClickPoint, xpath)) };
      await performActions("pointer", [move, { type: "pointerDown", button: 0 }, { type: "pointerUp", button: 0 }]);
    },
    async type(xpath, text) {
      await driver.press(xpath);
      const element = await sendCommand<object>("POST", "/element", { using: "xpath", value: xpath });
      await sendCommand("POST", `/element/${Object.values(element)[0]}/value`, { text });
    },
    async download(xpath) {
      await driver.evaluate(interceptDownloads);
      await driver.press(xpath);
      // WebKitGTK without a GPU takes seconds for each chart of a report.
      await expect.poll(() => driver.evaluate(() => window.downloadedBlob?.size), { timeout: 120_000 }).toBeTruthy();
      const readBytes = async () => new Uint8Array(await new Response(window.downloadedBlob).arrayBuffer()).join();
      return Buffer.from((await driver.evaluate(readBytes)).split(",").map(Number));
    },
    evaluate: (script, ...scriptArguments) =>
      sendCommand("POST", "/execute/sync", { script: `return ${formatCall(script, scriptArguments)}`, args: [] }),
  };
  return driver;
}

export interface Browser {
  driverProgram: string;
  capabilities: object;
}

/** Runs `runFlow` in a new profile of `browser`. */
export async function runInBrowser(browser: Browser, runFlow: (driver: Driver) => Promise<void>): Promise<void> {
  const port = await findFreePort();
  const driverProcess = spawn(browser.driverProgram, [`--port=${port}`], { stdio: "ignore" });
  try {
    const sendToDriver = createCommandSender(`http://127.0.0.1:${port}`);
    await expect(() => sendToDriver("GET", "/status")).toPass();
    const { sessionId } = await sendToDriver<{ sessionId: string }>("POST", "/session", {
      capabilities: { alwaysMatch: browser.capabilities },
    });
    const sendCommand = createCommandSender(`http://127.0.0.1:${port}/session/${sessionId}`);
    try {
      await sendCommand("POST", "/window/rect", { width: 1440, height: 900 });
      await runFlow(createWebDriverAdapter(sendCommand));
    } finally {
      await writeFile(test.info().outputPath("last.png"), await sendCommand<string>("GET", "/screenshot"), "base64");
      await sendCommand("DELETE", "");
    }
  } finally {
    driverProcess.kill();
  }
}
