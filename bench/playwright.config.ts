import { defineConfig } from "@playwright/test";
import e2eConfig from "../e2e/playwright.config";

const GROUPS = ["features", "scaling", "load", "response", "gpu", "full"];

// Of these words, a group's name picks that group, and any other picks the cases whose names match it.
const filters = process.env.HOLDOUT_BENCH?.match(/\S+/g) ?? [];
const groups = filters.filter((filter) => GROUPS.includes(filter));
const patterns = filters.filter((filter) => !GROUPS.includes(filter));

export default defineConfig({
  testMatch: (groups.length ? groups : GROUPS.filter((group) => group !== "full")).map((group) => `${group}.bench.ts`),
  grep: new RegExp(patterns.join("|")),
  outputDir: "test-results",
  reporter: "./reporter.ts",
  timeout: 300_000,
  workers: 1,
  use: e2eConfig.use,
});
