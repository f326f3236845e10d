import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { serveSite } from "../e2e/site";
import { resolveFromRoot } from "./studies";

const BYTES_PER_MS = 10e6 / 8 / 1000;
const CHUNK_SIZE = 16_000;

export interface ThrottledServer {
  url: string;
  /** Every chunk that has been sent, with its time by `Date.now()`. */
  sent: { path: string; time: number; bytes: number }[];
  close(): void;
}

/** Serves the site gzipped, at 10 Mbit/s shared by all requests. It adds no latency. */
export async function startThrottledServer(): Promise<ThrottledServer> {
  const site = await serveSite();
  const files = new Map<string, { type: string; body: Buffer }>();
  for (const path of ["", ...readdirSync(resolveFromRoot("dist"), { recursive: true, encoding: "utf8" })]) {
    const response = await fetch(site.url + path);
    const type = path.endsWith(".wasm") ? "application/wasm" : (response.headers.get("content-type") ?? "");
    if (response.ok) files.set(`/${path}`, { type, body: gzipSync(await response.arrayBuffer()) });
  }
  site.close();

  const sent: ThrottledServer["sent"] = [];
  let nextSendTime = 0;
  const server = createServer(async ({ url: path = "" }, response) => {
    const file = files.get(path);
    if (!file) return void response.writeHead(404).end();
    // As on GitHub Pages.
    response.writeHead(200, { "content-type": file.type, "content-encoding": "gzip", "cache-control": "max-age=600" });
    for (let offset = 0; offset < file.body.length && !response.destroyed; offset += CHUNK_SIZE) {
      const chunk = file.body.subarray(offset, offset + CHUNK_SIZE);
      // A late timer must not reduce the bandwidth.
      nextSendTime = (offset ? nextSendTime : Math.max(nextSendTime, Date.now())) + chunk.length / BYTES_PER_MS;
      await sleep(Math.max(0, nextSendTime - Date.now()));
      response.write(chunk);
      sent.push({ path, time: Date.now(), bytes: chunk.length });
    }
    response.end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    sent,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
