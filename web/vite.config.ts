import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let the site live in any folder.
  base: "./",
  build: { target: "es2023", chunkSizeWarningLimit: 1000 },
  worker: { format: "es" },
  server: { host: "127.0.0.1" },
  preview: { host: "127.0.0.1" },
});
