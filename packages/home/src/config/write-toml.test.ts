import { parseToml } from "@postern/core";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { SettingText } from "./setting-text.js";
import { writeToml } from "./write-toml.js";

const piece = fc.constantFrom("$", "{", "}", "A", "${", "'", "'''", '"', "\\", "\n", "\r", " = ", "#", "SECRET");

test("whatever text surrounds a secret, the file has none of it, and with its variables gives the text back", () => {
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = SettingText.secret(pieces.join(""), ["SECRET"]);
      const { toml, variables } = writeToml({ setting: text });
      const values = [...new Set(text.secrets)];
      const inOrder = [...new Set(toml.match(/POSTERN_SETTING\w*/g))];
      for (const [at, name] of inOrder.entries()) vi.stubEnv(name, values[at]);
      const { setting } = parseToml(toml, "export", "invalid_config");
      expect([toml.includes("SECRET"), variables.length]).toEqual([false, values.length]);
      expect(SettingText.read(setting as string).value).toBe(text.value);
    }),
    { numRuns: 500, seed: 1 },
  );
});
