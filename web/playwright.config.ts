import { defineConfig } from "@playwright/test";

const PORT = process.env.PORT ?? "4178";
// The site must work from any folder, so it is tested from one.
const FOLDER = "/some/folder/";
const baseURL = `http://127.0.0.1:${PORT}${FOLDER}`;

const chromium = { launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" } };

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
  },
  projects: [
    { name: "tests", testDir: "tests", use: chromium },
    { name: "browsers", testDir: "browsers" },
    { name: "bench", testDir: "bench", testMatch: "*.ts", use: chromium },
  ],
  webServer: {
    command: `vite preview --port ${PORT} --strictPort --base ${FOLDER}`,
    url: baseURL,
    // If it is killed, it leaves a lock that stops the next run from starting.
    gracefulShutdown: { signal: "SIGINT", timeout: 5_000 },
  },
});
