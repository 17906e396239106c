import { defineConfig } from "vite";

export default defineConfig({
  build: {
    rolldownOptions: {
      // Libraries mark their modules "use client", which means nothing without server rendering.
      onLog: (level, log, report) => (log.code === "MODULE_LEVEL_DIRECTIVE" ? undefined : report(level, log)),
    },
  },
});
