import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { tempFolder } from "@postern/testkit/folders";
import { serveHttp } from "@postern/testkit/loopback";
import { isRunning } from "@postern/testkit/running";
import { strictMechanismsHere } from "@postern/testkit/sandboxes";
import { expect, onTestFinished, test } from "vitest";
import { answerQuery } from "./dns.js";
import { Egress } from "./egress.js";
import { openLoopbackProxy } from "./loopback-proxy.js";
import { VirtualAddresses } from "./virtual-addresses.js";

const SANDBOX = new URL("../../dist/index.js", import.meta.url);
const mechanisms = strictMechanismsHere();

const descendantsOf = (pid: number): number[] =>
  (readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [])
    .map(Number)
    .flatMap((child) => [child, ...descendantsOf(child)]);

test.each(mechanisms)(
  "under %s an unprivileged gateway relays with no Node process, and leaves none when killed",
  async (mechanism) => {
    const api = await serveHttp((_, response) => response.end("relayed"));
    const request = `exec 3<>/dev/tcp/api.test/${new URL(api.url).port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; tail -c 7 <&3; read`;
    const spec = {
      kind: "server",
      name: "s",
      command: "bash",
      args: ["-c", request],
      env: {},
      profile: { hosts: [{ host: "api.test" }] },
    };
    const program = `
    const { Sandbox } = await import(${JSON.stringify(SANDBOX)});
    const sandbox = new Sandbox({ home: process.argv[1], mechanism: () => "${mechanism}", resolver: async () => ["127.0.0.1"] });
    const { stdout, stderr } = await sandbox.launchers.strict.launch(${JSON.stringify(spec)});
    for (const output of [stdout, stderr]) output.pipe(process.stdout);`;
    const asUser = process.getuid?.() === 0 ? ["unshare", "--user", "--map-user=1000", "--map-group=1000"] : [];
    const gateway = spawn("env", [...asUser, process.execPath, "--input-type=module", "-e", program, tempFolder()], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    onTestFinished(() => void gateway.kill("SIGKILL"));
    expect(String(await once(gateway.stdout, "data"))).toBe("relayed");

    const nameOf = (pid: number): string => readFileSync(`/proc/${pid}/comm`, "utf8").trim();
    const names = () => descendantsOf(gateway.pid as number).map(nameOf);
    await expect.poll(names).not.toContain("tail");
    expect(names()).toEqual(expect.arrayContaining(["perl", "bash"]));
    expect(names()).not.toContain(nameOf(gateway.pid as number));
    const started = descendantsOf(gateway.pid as number);
    gateway.kill("SIGKILL");
    await expect.poll(() => started.filter(isRunning)).toEqual([]);
  },
);

if (mechanisms.length > 0)
  test("a process is not started if its network can't be set up, and the error says why", async () => {
    const program = `
    const { Sandbox } = await import(${JSON.stringify(SANDBOX)});
    const sandbox = new Sandbox({ home: process.argv[1] });
    await sandbox.mechanismFor("strict");
    fs.writeFileSync("/proc/sys/user/max_net_namespaces", "0");
    const spec = { kind: "server", name: "s", command: "true", args: [], env: {}, profile: { hosts: [{ host: "a.test" }] } };
    console.log(await sandbox.launchers.strict.launch(spec).then(() => "started", (error) => error.message));`;
    // The limit that it sets is that of its own user namespace.
    const command = [
      "--user",
      "--map-root-user",
      "--net",
      process.execPath,
      "--input-type=module",
      "-e",
      program,
      tempFolder(),
    ];
    expect(await text(spawn("unshare", command).stdout)).toMatch(
      /can't make the network.*unshare failed.*It needs Perl/,
    );
  });

test("the proxy that macOS uses serves only its own process, and only its hosts", async () => {
  const api = await serveHttp((request, response) =>
    response.end(`${request.url} ${request.headers["proxy-authorization"]}`),
  );
  const [port, log] = [Number(new URL(api.url).port), [] as string[]];
  const profile = { hosts: [{ host: "api.test", port }] };
  const spec = { kind: "server", name: "s", command: "", args: [], env: {}, cwd: undefined, profile } as const;
  const proxy = await openLoopbackProxy(
    new Egress({ ...spec, log: (line) => log.push(line) }, {}, { resolver: async () => ["127.0.0.1"] }),
  );
  onTestFinished(proxy.close);
  const send = (line: string, password = new URL(proxy.url).password, rest = "") => {
    const socket = connect(proxy.port, "127.0.0.1");
    socket.write(
      `${line} HTTP/1.1\r\nhost: api.test\r\nproxy-authorization: Basic ${btoa(`postern:${password}`)}\r\n\r\n${rest}`,
    );
    return text(socket);
  };

  expect(await send(`GET http://api.test:${port}/a?b`)).toMatch(/^HTTP\/1.1 200.*\/a\?b undefined$/s);
  expect(await send(`CONNECT api.test:${port}`, undefined, "GET /c HTTP/1.0\r\n\r\n")).toMatch(
    /established.*\/c undefined$/s,
  );
  expect(await send(`CONNECT api.test:${port}`, "wrong")).toMatch(/^HTTP\/1.1 407/);
  expect(await send(`CONNECT 127.0.0.1:${port}`)).toMatch(/^HTTP\/1.1 403/);
  expect(await send("GET /")).toMatch(/^HTTP\/1.1 400/);
  expect(log).toEqual([expect.stringContaining(`refused a connection to localhost:${port}`)]);
});

test("a truncated DNS query gets no answer", () => {
  const query = Buffer.from("\0\x07\x01\0\0\x01\0\0\0\0\0\0\x01a\x04test\0\0\x01\0\x01", "latin1");
  const answer = (length: number) => answerQuery(query.subarray(0, length), () => "11.0.0.1");
  expect([...(answer(query.length)?.subarray(-4) ?? [])]).toEqual([11, 0, 0, 1]);
  for (let length = 0; length < query.length; length++) expect(answer(length)).toBeUndefined();
});

test("a wildcard's oldest name gives up its address, and no name gets one that is listed", () => {
  const addresses = new VirtualAddresses([{ host: "*.a.test" }, { host: "11.0.0.1" }]);
  const issued = Array.from({ length: 5000 }, (_, index) => addresses.addressOf(`n${index}.a.test`) as string);
  expect(new Set(issued).size).toBe(4000);
  expect(issued).not.toContain("11.0.0.1");
  for (const name of ["n0.a.test", "n4999.a.test"])
    expect(addresses.hostAt(addresses.addressOf(name) as string)).toBe(name);
});
