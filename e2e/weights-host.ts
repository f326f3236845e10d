import { createReadStream, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Site } from "./site";

/** `cargo xtask test` downloads the weights to this directory. */
const WEIGHTS_DIRECTORY = process.env.HOLDOUT_WEIGHTS ?? join(import.meta.dirname, "../target/models/chronos-2");
export const HUB_FILE_PATH = join(WEIGHTS_DIRECTORY, "model.safetensors");
export const HAS_WEIGHTS = existsSync(HUB_FILE_PATH);
export const SKIP_REASON = `Chronos-2's weights are not in ${WEIGHTS_DIRECTORY}`;

export function listShardPaths(): string[] {
  const names = readdirSync(WEIGHTS_DIRECTORY).filter((name) => /^int8-.*\.safetensors$/.test(name));
  return names.sort().map((name) => join(WEIGHTS_DIRECTORY, name));
}

export interface WeightsHost {
  /** The file name and the first byte of each GET request. */
  requests: { name: string; offset: number }[];
  /** Applies to the file `name`: the response is cut or stalls after `megabytes` (default 1), or has flipped bits. */
  fault?: { name: string; kind: "cut" | "stall" | "damage"; megabytes?: number };
}

/** Serves a mirror of the hub from the site's own server, and with `hasModels` the site's `models/` directory too. */
export function hostWeights(site: Site, { hasModels }: { hasModels: boolean }): WeightsHost {
  const host: WeightsHost = { requests: [] };
  site.addToHead(`<meta name="holdout-hub" content="${new URL("/hub", site.url)}">`);
  if (hasModels) site.addToHead('<meta name="holdout-models" content="chronos-2">');
  site.intercept((request, response) => {
    const { url = "", method, headers } = request;
    const isHubFile = url === "/hub/amazon/chronos-2/resolve/main/model.safetensors";
    if (!isHubFile && !(hasModels && url.includes("/models/chronos-2/"))) return false;
    const name = basename(url);
    const path = join(WEIGHTS_DIRECTORY, name);
    const { size } = statSync(path);
    const offset = Number(/^bytes=(\d+)-$/.exec(headers.range ?? "")?.[1] ?? 0);
    const rangeHeader = headers.range && { "content-range": `bytes ${offset}-${size - 1}/${size}` };
    response.writeHead(headers.range ? 206 : 200, { "content-length": size - offset, ...rangeHeader });
    if (method === "HEAD") return Boolean(response.end());
    host.requests.push({ name, offset });
    const fault = host.fault?.name === name ? host.fault.kind : undefined;
    let megabytesLeft = host.fault?.megabytes ?? 1;
    async function* readChunks() {
      for await (const chunk of createReadStream(path, { start: offset, highWaterMark: 1_000_000 })) {
        if (fault === "damage") chunk[500_003] ^= 0x40;
        yield chunk;
        if (--megabytesLeft > 0) continue;
        if (fault === "cut") throw new Error("The connection is cut.");
        if (fault === "stall") await new Promise((resolve) => response.once("close", resolve));
      }
    }
    // It fails whenever either side closes the connection early.
    pipeline(readChunks, response).catch(() => {});
    return true;
  });
  return host;
}
