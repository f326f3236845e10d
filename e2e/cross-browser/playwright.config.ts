// Checks that need more than dist/ and Chromium: see `cargo xtask browsers` and `cargo xtask installs`.

import { defineConfig } from "@playwright/test";
import ordinary from "../playwright.config";

export default defineConfig(ordinary, { testMatch: "*.check.ts", outputDir: "../test-results" });
