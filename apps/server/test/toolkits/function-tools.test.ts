import { utimesSync } from "node:fs";
import { join } from "node:path";
import { said } from "@postern/testkit/raw-upstream";
import { hostPid, isRunning, pidReport } from "@postern/testkit/running";
import { expect, onTestFinished, test, vi } from "vitest";
import { failure, startToolkit, times } from "../support/toolkit.js";

/** Runs the code that it is given, so that one warm process serves a whole table. */
const EVALUATE = "({ code }, context) => eval(code)";

/** A gateway whose `api` holds each request until the test answers it. */
async function withHeldRequests(limits) {
  const held = [];
  const kit = await startToolkit({ config: { limits }, handler: (_, response) => held.push(response) });
  const wait = `new Promise((done) => process.getBuiltinModule("http").get("${kit.api.url}", done))`;
  return { kit, held, wait };
}

test("a function returns text, JSON or MCP content from a warm process without the gateway's secrets", async () => {
  vi.stubEnv("GATEWAY_SECRET", "not for functions");
  vi.stubEnv("SSL_CERT_DIR", "/srv/certs");
  onTestFinished(() => vi.unstubAllEnvs());
  const kit = await startToolkit();
  await kit.define("f", EVALUATE);
  const image = { content: [{ type: "image", mimeType: "image/png", data: "AA==" }] };
  const pid = await kit.say("f", { code: pidReport() });
  for (const [code, result] of [
    ["'héllo'", said("héllo")],
    ["Promise.resolve({ a: 1 })", { ...said('{"a":1}'), structuredContent: { a: 1 } }],
    [
      "({ content: [], total: 0 })",
      { ...said('{"content":[],"total":0}'), structuredContent: { content: [], total: 0 } },
    ],
    [`(${JSON.stringify(image)})`, image],
    ["undefined", { content: [] }],
    ["throw new Error('No such user')", { ...said("No such user"), isError: true }],
    ["[process.env.GATEWAY_SECRET, process.env.SSL_CERT_DIR, context.credentials]", said('[null,"/srv/certs",null]')],
    [pidReport(), said(pid)],
  ])
    expect.soft(await kit.call("f", { code })).toEqual(result);
  expect(hostPid(pid)).not.toBe(process.pid);
});

test("a function gets its credential, which is scrubbed from what it returns, throws and prints", async () => {
  const kit = await startToolkit();
  await kit.provide({ type: "bearer", value: "marker-secret", hosts: [] });
  await kit.define("f", EVALUATE, { credential_provider_name: "cred" });

  expect(await kit.say("f", { code: "context.credentials.headers.authorization.toUpperCase()" })).toBe(
    "BEARER MARKER-SECRET",
  );
  for (const code of [
    "context",
    "throw new Error(context.credentials.value)",
    "console.log(context.credentials.value)",
  ])
    expect((await kit.post("f", { code })).text).not.toContain("marker-secret");
  await expect.poll(() => kit.logs.find((log) => log.function === "f")).toBeDefined();
  expect(JSON.stringify([kit.logs, await kit.events()])).not.toContain("marker-secret");
});

test.each([
  ["an exit", "process.exit(3)", "exited with status 3"],
  ["an uncaught error", "new Promise(() => setTimeout(() => { throw new Error('late') }))", "late"],
  [
    "a full heap",
    "const all = []; while (all.length < 400) all.push(Array(125_000).fill(0.5)); for (;;);",
    "function_memory",
  ],
  [
    "too many buffers",
    "const all = Buffer.alloc(200e6, 1); new Promise((done) => setTimeout(done, 1e6, all))",
    "function_memory",
  ],
])("%s ends that call alone", async (_, code, reason) => {
  const { kit, held, wait } = await withHeldRequests({ function_memory: "128MiB" });
  await kit.define("f", EVALUATE);
  const bystander = kit.say("f", { code: `${wait}.then(() => "unharmed")` });
  await expect.poll(() => held.length).toBe(1);

  expect(await kit.call("f", { code })).toMatchObject(failure(reason));
  held[0].end();
  expect(await bystander).toBe("unharmed");
  expect(await kit.say("f", { code: "1 + 1" })).toBe("2");
});

test("a timeout aborts a function's signal, and kills one that loops, leaving other calls alone", async () => {
  const { kit, held, wait } = await withHeldRequests();
  await kit.define("f", EVALUATE);
  await kit.register("brief", { function_name: "f", timeout_seconds: 0.1 });
  const bystander = kit.say("f", { code: `${wait}.then(() => "unharmed")` });
  await expect.poll(() => held.length).toBe(1);
  const warm = async () => hostPid(await kit.say("f", { code: pidReport() }));

  const pid = await warm();
  expect(await kit.call("brief", { code: "for (;;);" })).toMatchObject(failure("timeout_seconds"));
  await expect.poll(() => isRunning(pid)).toBe(false);

  await warm();
  const code =
    "(async ({ signal }) => { signal.aborted || await new Promise((go) => { signal.onabort = go }); console.log('aborted') })(context)";
  expect(await kit.call("brief", { code })).toMatchObject(failure("timeout_seconds"));
  await expect.poll(() => kit.logs).toContainEqual(expect.objectContaining({ line: "aborted" }));
  held[0].end();
  expect(await bystander).toBe("unharmed");
});

test("one function takes at most half of the processes, and its other calls wait their turn", async () => {
  const { kit, held, wait } = await withHeldRequests({ function_workers: 2 });
  await kit.define("slow", `({ first }) => (first ? ${wait} : Promise.resolve()).then(() => ${pidReport()})`);
  await kit.define("quick", "() => 'served'");
  const first = kit.say("slow", { first: true });
  await expect.poll(() => held.length).toBe(1);
  const queued = times(3, () => kit.say("slow"));
  await expect.poll(() => kit.usage("slow")).toBe(4);

  expect(await kit.say("quick")).toBe("served");
  held[0].end();
  expect(new Set([await first, ...(await queued)]).size).toBe(1);
});

test("a module is read as it now is: missing, broken, mended, or replaced by one of the same date", async () => {
  const kit = await startToolkit();
  expect((await kit.register("f", { function_name: "f" })).warnings).toEqual([expect.stringContaining("f.mjs")]);
  expect(await kit.call("f")).toMatchObject(failure("functions/f.mjs is missing"));
  for (const [source, text] of [
    ["export default (", "Unexpected end"],
    ["export default () => 'first'", "first"],
    ["export default () => 'other'", "other"],
  ]) {
    kit.write("f", source);
    utimesSync(join(kit.home, "functions/f.mjs"), 1, 1);
    expect(await kit.say("f")).toContain(text);
  }
});

test.each(["standard", "off"])(
  "closing the gateway ends functions and their children, and does not wait for a daemon (%s)",
  async (sandbox) => {
    const kit = await startToolkit({ config: { functions: { f: { sandbox } } } });
    await kit.define("f", EVALUATE);
    const start = (detached) =>
      `process.getBuiltinModule("child_process").spawn("/bin/sleep", ["100"], { stdio: "inherit", detached: ${detached} }).pid`;
    const code = `[${[start(true), start(false), "process.pid"].map((pid) => pidReport(pid))}]`;
    const [daemon, ...pids] = JSON.parse(await kit.say("f", { code })).map(hostPid);
    onTestFinished(() => void (isRunning(daemon) && process.kill(daemon)));

    expect(pids.filter(isRunning)).toHaveLength(2);
    await kit.close();
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  },
);
