// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { postern } from "../support/cli.js";

test("with the gateway stopped, export prints only TOML, and doctor checks that file and makes no home", async () => {
  const [home, elsewhere] = [tempFolder(), tempFolder()];
  const server = (token) => `[tools.s]\ncommand = "x"\n\n[tools.s.env]\nOTHER = "\${UNSET}"\nTOKEN = "${token}"\n`;
  writeFileSync(join(home, "postern.toml"), server("MARKER-1"));
  const { stdout, stderr } = await postern(home, "export");
  expect(stdout).toBe(server("${POSTERN_TOOLS_S_ENV_TOKEN}"));
  expect(stderr).toContain("POSTERN_TOOLS_S_ENV_TOKEN, for tools.s.env.TOKEN");

  writeFileSync(join(elsewhere, "saved.toml"), stdout);
  const checked = await postern(join(elsewhere, "home"), "doctor", "--config", "saved.toml", { cwd: elsewhere });
  expect(checked).toMatchObject({ status: 0, stdout: expect.stringContaining("POSTERN_TOOLS_S_ENV_TOKEN, UNSET") });
  expect(existsSync(join(elsewhere, "home"))).toBe(false);
});

test("with the gateway stopped, doctor reports every fault of the home's file, and fails", async () => {
  const home = tempFolder();
  writeFileSync(join(home, "postern.toml"), [..."abcdefg"].map((id) => `tools.${id}.command = 1\n`).join(""));
  const { status, json } = await postern(home, "doctor", "--json");
  expect([status, json.length, json[6].detail]).toEqual([1, 7, expect.stringContaining("tools.g.command: ")]);
});
