// Writes the manual's screenshots to docs/images: see "The manual" in docs/building.md.

import { defineConfig } from "@playwright/test";
import baseConfig from "../playwright.config";

const launchOptions = baseConfig.use?.launchOptions;

export default defineConfig(baseConfig, {
  testMatch: "*.capture.ts",
  outputDir: "../test-results",
  retries: 0,
  use: {
    viewport: { width: 1366, height: 768 },
    colorScheme: "light",
    // Greyscale antialiasing scales better than subpixel antialiasing, and compresses better.
    launchOptions: { ...launchOptions, args: [...(launchOptions?.args ?? []), "--disable-lcd-text"] },
  },
});
