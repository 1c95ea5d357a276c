import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: process.env.CONSOLE_FOLDER ?? "target/classes/io/tarn/console",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    // Mantine marks its modules "use client", which means nothing without server rendering.
    rolldownOptions: { onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning) },
  },
  server: { proxy: { "/api": { target: process.env.TARN_URL ?? "http://127.0.0.1:8000" } } },
});
