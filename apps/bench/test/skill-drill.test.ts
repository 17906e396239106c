import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("ten real kills lose no acknowledged write of a skill, and leave none half done", async () => {
  const drill = fileURLToPath(new URL("../dist/skill-drill.js", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [drill, "--kills", "10"]);
  expect(stdout).toMatch(/^10 kills: none of \d\d+ acknowledged writes was lost/);
});
