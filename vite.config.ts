import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const inCheckout = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: inCheckout("www"),
  base: "./",
  // A missing model file must be a 404, not the page again.
  appType: "mpa",
  worker: { format: "iife" },
  build: {
    outDir: inCheckout("dist"),
    emptyOutDir: true,
    modulePreload: false,
    // The first to have `light-dark()`, which does not work in a shadow tree once it is rewritten.
    cssTarget: ["chrome123", "firefox124", "safari17.5"],
    rolldownOptions: {
      input: { page: inCheckout("www/index.html"), keyhole: inCheckout("www/keyhole.ts") },
      checks: { pluginTimings: false },
      preserveEntrySignatures: "strict",
      output: {
        entryFileNames: ({ name }) =>
          name === "keyhole" ? "keyhole.js" : "assets/[name]-[hash].js",
      },
    },
  },
});
