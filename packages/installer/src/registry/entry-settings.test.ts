import { expect, test } from "vitest";
import { argumentsOf, chooseOffer, filledIn, remoteSettings } from "./entry-settings.js";
import { readServerJson } from "./read-entry.js";
import type { PackageEntry, RemoteEntry } from "./server-json.js";
import { Variables } from "./variables.js";

const NPM = { registryType: "npm", identifier: "notes", version: "1.0.0", transport: { type: "stdio" } };
const serverWith = (fields: object) => readServerJson(JSON.stringify({ name: "com.acme/notes", ...fields }));
const packageWith = (fields: object) => serverWith({ packages: [{ ...NPM, ...fields }] }).packages[0] as PackageEntry;

const ARGUMENTS = packageWith({
  runtimeArguments: [
    { type: "positional", value: "-y" },
    { type: "named", name: "--prefer-online" },
  ],
  packageArguments: [
    { type: "positional", value: "serve {unknown}" },
    { type: "named", name: "--port", format: "number" },
    { type: "named", name: "--mode", choices: ["fast", "safe"], default: "safe" },
    { type: "named", name: "--quiet", format: "boolean" },
    { type: "named", name: "--db", value: "pg://{host}/x", variables: { host: {} } },
    { type: "positional", valueHint: "folder", isRequired: true },
  ],
});

function wordsWith(given: Record<string, string>, extra: string[] = [], warnings: string[] = []): string {
  const variables = new Variables(given);
  const words = argumentsOf(ARGUMENTS, extra, variables, warnings);
  variables.check("It", true);
  return words.join("|");
}

test("arguments take given values, then defaults, and optional ones with neither are left out", () => {
  const warnings: string[] = [];
  expect(wordsWith({ folder: "/srv" }, [], warnings)).toBe("serve {unknown}|--mode|safe|/srv");
  expect(warnings).toEqual([expect.stringMatching(/left out: --prefer-online$/)]);
  expect(wordsWith({ port: "80", mode: "", quiet: "true", host: "$&" }, ["/a", "/b"])).toBe(
    "serve {unknown}|--port|80|--quiet|--db|pg://$&/x|/a|/b",
  );
});

test.each([
  [{}, "needs a value for:\n  folder\n"],
  [{ folder: "" }, "needs a value for:\n  folder\n"],
  [{ port: "eighty" }, "port must be a number"],
  [{ mode: "slow" }, "mode must be one of: fast, safe"],
  [{ foldr: "/srv" }, /declares no variable "foldr".*folder/],
])("these values are refused: %j", (given, message) => {
  expect(() => wordsWith(given)).toThrow(message);
});

test("a variable that the user has set is not asked for, and one in a secret template is asked for as a secret", () => {
  const { environmentVariables } = packageWith({
    environmentVariables: [
      { name: "TEAM", isRequired: true },
      { name: "AUTH", value: "Bearer {token}", isRequired: true, isSecret: true, variables: { token: {} } },
    ],
  });
  const variables = new Variables({});
  expect(filledIn(environmentVariables, { TEAM: "red" }, variables)).toEqual({ TEAM: "red" });
  const data = { variables: [expect.objectContaining({ name: "token", required: true, secret: true })] };
  expect(() => variables.check("It", true)).toThrow(expect.objectContaining({ data }));
});

test("a remote is used if no package can be, with its address and headers filled in", () => {
  const remote = {
    type: "streamable-http",
    url: "https://{tenant}.example.com/mcp",
    variables: { tenant: {} },
    headers: [{ name: "X-Key", isRequired: true }],
  };
  expect(chooseOffer(serverWith({ packages: [NPM], remotes: [remote] }), false)).toHaveProperty("wanted.name", "notes");
  const offer = chooseOffer(serverWith({ packages: [{ ...NPM, registryType: "mcpb" }], remotes: [remote] }), false);
  expect(remoteSettings(offer as RemoteEntry, {}, new Variables({ tenant: "acme", "X-Key": "k" }))).toEqual({
    transport: "http",
    url: "https://acme.example.com/mcp",
    headers: { "X-Key": "k" },
  });
});

test.each([
  [{ registryType: "nuget" }, 'type "nuget", which is not supported'],
  [{ identifier: "--global" }, "name or version is not valid"],
  [{ version: "file:/etc" }, "name or version is not valid"],
  [{ transport: { type: "sse" } }, "serves over sse"],
  [{ registryBaseUrl: "https://npm.example.com" }, "a registry of its own"],
  [{ fileSha256: "0".repeat(64) }, "fileSha256"],
])("a package with %j is refused with the reason", (fields, reason) => {
  expect(() => chooseOffer(serverWith({ packages: [{ ...NPM, ...fields }] }), false)).toThrow(reason);
});
