import { defineConfig } from "@playwright/test";

const PORT = process.env.PORT ?? "4178";
// The site must work from any folder, so it is tested from one.
const FOLDER = "/some/folder/";
const baseURL = `http://127.0.0.1:${PORT}${FOLDER}`;

export default defineConfig({
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    baseURL,
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" },
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench", testMatch: "*.ts" },
  ],
  webServer: { command: `vite preview --port ${PORT} --strictPort --base ${FOLDER}`, url: baseURL },
});
