import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { expect, test } from "vitest";
import { oauthClient, toolsOf } from "../../../server/test/support/sign-in.js";
import { postern, serve } from "../support/cli.js";

test("a command that asks a running gateway loads no database, HTTP client or SDK", async () => {
  const { home } = await serve(tempFolder());
  const [hooks, loaded] = [join(home, "hooks.mjs"), join(home, "loaded")];
  writeFileSync(
    hooks,
    `import { appendFileSync } from "node:fs";
    export const load = (url, context, next) => (appendFileSync(${JSON.stringify(loaded)}, url + "\\n"), next(url, context));`,
  );
  const { json } = await postern(home, "keys", "list", "--json", { env: { NODE_OPTIONS: `--loader=${hooks}` } });
  expect(json).toEqual([]);
  // A bundle names, in comments, the files that it was made from.
  const urls = readFileSync(loaded, "utf8").match(/^file:.*/gm);
  const bundles = urls.filter((url) => url.includes("/cli/dist/")).map((url) => readFileSync(new URL(url), "utf8"));
  const packages = new Set([...urls, ...bundles].join("\n").match(/(?<=node_modules\/)[@\w][^/]*/g));
  expect([...packages]).toEqual(expect.arrayContaining(["commander", "zod"]));
  for (const heavy of ["kysely", "better-sqlite3", "pg", "undici", "ajv", "hono", "@modelcontextprotocol"])
    expect(packages).not.toContain(heavy);
});

test("a gateway loads the OAuth library at the first login, and neither it nor a chat app's to start or to check a token", async () => {
  const home = tempFolder();
  const probe = join(home, "probe.cjs");
  const isLoaded = "Object.keys(require.cache).some((path) => /@node-oauth|grammy|@slack/.test(path))";
  writeFileSync(probe, `process.on("SIGUSR2", () => console.log("loaded:", ${isLoaded}));`);
  const { url, child, output } = await serve(home, { env: { NODE_OPTIONS: `--require=${probe}` } });
  const expectLoaded = (loaded) => {
    child.kill("SIGUSR2");
    return expect.poll(() => output.stdout).toContain(`loaded: ${loaded}`);
  };
  expect(await toolsOf(`${url}/mcp`, "psa_unknown")).toBe(401);
  await fetch(`${url}/.well-known/oauth-authorization-server`);
  await expectLoaded(false);

  const secret = (await postern(home, "console", "--json")).json.url;
  const { access_token } = await (await oauthClient(url)).signIn({ secret });
  expect(await toolsOf(`${url}/mcp`, access_token)).toEqual(["app_version"]);
  await expectLoaded(true);
  expect(output.stderr).toBe("");
});
