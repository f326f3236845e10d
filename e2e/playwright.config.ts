import { defineConfig } from "@playwright/test";

/** Replaces Playwright's list, which includes ThirdPartyStoragePartitioning. Users' browsers partition storage. */
const DISABLED_FEATURES = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
];

export default defineConfig({
  outputDir: "test-results",
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // The page itself keeps every core busy.
  workers: 1,
  // A test that passes only the second time is listed as flaky.
  retries: 1,
  forbidOnly: Boolean(process.env.CI),
  use: {
    viewport: { width: 1360, height: 850 },
    // Tests of working offline turn it on.
    serviceWorkers: "block",
    actionTimeout: 30_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM,
      args: [
        "--disable-background-networking",
        "--disable-quic",
        // Without a GPU, WebGPU is emulated in software: right, but slow.
        "--enable-unsafe-webgpu",
        `--disable-features=${DISABLED_FEATURES.join(",")}`,
      ],
    },
  },
});
