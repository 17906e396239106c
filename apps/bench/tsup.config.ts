import { defineConfig } from "tsup";

export default defineConfig({
  entry: ["src/*.ts", "src/programs/*.ts"],
  format: "esm",
  silent: true,
});
