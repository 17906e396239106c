import { cp } from "node:fs/promises";
import { defineConfig } from "tsup";

// The workspace's libraries are dev dependencies, and so are bundled: the CLI's tarball stands alone.
export default defineConfig({
  entry: ["src/main.ts"],
  format: "esm",
  target: "node20",
  clean: true,
  silent: true,
  onSuccess: () => cp("node_modules/@postern/console/dist", "dist/console", { recursive: true }),
});
