import { expect, test } from "vitest";
import { chooseProgram } from "./choose-program.js";

const NOTES = { type: "npm", name: "@acme/notes", version: "1.0.0" } as const;

test("the program is the one asked for, the only one, or the package's namesake", () => {
  expect(chooseProgram(NOTES, ["notes", "admin"], "admin")).toBe("admin");
  expect(chooseProgram(NOTES, ["serve"], undefined)).toBe("serve");
  expect(chooseProgram(NOTES, ["admin", "notes"], undefined)).toBe("notes");
});

test("a package with several programs, or none, says so", () => {
  expect(() => chooseProgram(NOTES, ["a", "b"], undefined)).toThrow("several programs. Choose its command from: a, b");
  expect(() => chooseProgram(NOTES, ["a"], "../../sh")).toThrow("no such program");
  expect(() => chooseProgram(NOTES, [], undefined)).toThrow("no program to run");
});
