import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { RealServer } from "../real-server.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const COMPOSE = "# BILLING-142\nservices:\n  db:\n    image: postgres:15\n    ports: [5432]\n";

export const filesystem: RealServer = {
  name: "filesystem",
  package: "@modelcontextprotocol/server-filesystem",
  version: "2026.8.31",
  script: "dist/index.js",
  setUp({ folder }) {
    writeFileSync(join(folder, "pixel.png"), PIXEL, "base64");
    writeFileSync(join(folder, "compose.yaml"), COMPOSE);
    // Settings that look like secrets, and whose values are ordinary words in the files.
    const env = { PROJECT_KEY: "BILLING", DATABASE_URL: "postgresql://postgres:postgres@localhost/app" };
    return { args: [folder], env, strict: { write: [folder] } };
  },
  async work(session, { folder }) {
    const [compose, log, moved] = ["compose.yaml", "build.log", "old/build.log"].map((name) => join(folder, name));
    await session.call("list_allowed_directories", {}, /work/);

    const read = JSON.parse(await session.call("read_text_file", { path: compose }, /BILLING-142.*postgres:15/));
    await session.call(
      "write_file",
      { path: compose, content: `${read.content[0].text}    restart: always\n` },
      /wrote/,
    );
    await session.call("edit_file", { path: compose, edits: [{ oldText: "5432", newText: "5433" }] }, /5433/);
    session.observe("compose.yaml on disk", readFileSync(compose as string, "utf8"));

    const lines = Array.from({ length: 30_000 }, (_, line) => `${line}\tcompiled “módulo” ✓\r\n`);
    await session.call("write_file", { path: log, content: lines.join("") }, /wrote/);
    await session.call("create_directory", { path: join(folder, "old") }, /created/);
    await session.call("move_file", { source: log, destination: moved }, /moved/);
    await session.call("read_text_file", { path: moved }, /29999/);
    await session.call("read_media_file", { path: join(folder, "pixel.png") }, /image\/png/);
    await session.call("search_files", { path: folder, pattern: "**/*.log" }, /build\.log/);
    await session.call("directory_tree", { path: folder }, /pixel\.png/);
    await session.callInVain("read_text_file", { path: log }, /ENOENT/);
    await session.callInVain("write_file", { path: join(folder, "../outside.txt"), content: "" }, /denied/);
  },
};
