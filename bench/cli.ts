import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { test } from "@playwright/test";

const HOLDOUT_BINARY = join(
  process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../target"),
  "release/holdout",
);

/** Writes a file to the current test's output directory, and returns its path. */
export function writeTestFile(name: string, content: string | Buffer): string {
  const path = test.info().outputPath(name);
  writeFileSync(path, content);
  return path;
}

/** Runs `holdout` in the test's output directory, and returns the milliseconds from its process's start. */
export async function timeCommand(...commandArguments: string[]): Promise<number> {
  const running = promisify(execFile)(HOLDOUT_BINARY, commandArguments, {
    cwd: test.info().outputPath(),
    maxBuffer: 2 ** 30,
  });
  // The timer starts after the fork, which takes up to 100 ms when Node.js holds large inputs.
  const startTime = performance.now();
  await running;
  return performance.now() - startTime;
}
