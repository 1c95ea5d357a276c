import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "test",
  testMatch: process.env.SPEC,
  outputDir: "target/playwright",
  timeout: 600_000,
  expect: { timeout: 60_000 },
  reporter: "line",
  use: {
    baseURL: process.env.TARN_URL,
    viewport: { width: 1280, height: 800 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim() },
  },
});
