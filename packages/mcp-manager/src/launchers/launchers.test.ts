import { once } from "node:events";
import { expect, test } from "vitest";
import { chooseLauncher, type Launcher, type LaunchSpec, plainLauncher } from "../launchers.js";

const node = (kind: LaunchSpec["kind"], script: string): LaunchSpec => ({
  kind,
  name: "probe",
  command: process.execPath,
  args: ["--eval", script],
  env: { GIVEN: "yes" },
  cwd: undefined,
});

test("a function's process gets a message channel, and only the environment in its spec", async () => {
  const script = "process.on('message', (name) => process.send([process.env[name], typeof process.env.HOME]))";
  const child = await plainLauncher.launch(node("function", script));
  const answer = new Promise((resolve) => child.ipc?.onMessage(resolve));
  child.ipc?.send("GIVEN");
  expect(await answer).toEqual(["yes", "undefined"]);
  await child.end({ force: true });
  expect(await child.exited).toEqual({ status: null, signal: "SIGKILL" });
});

test("a process is ended by closing its input, before any signal", async () => {
  const child = await plainLauncher.launch(node("server", "process.stdin.resume(); console.log('up')"));
  await once(child.stdout, "data");
  await child.end();
  expect(await child.exited).toEqual({ status: 0, signal: null });
});

test("a command that can't be started is refused with the cause", async () => {
  const launching = plainLauncher.launch({ ...node("server", ""), command: "/no/such/program" });
  await expect(launching).rejects.toThrow('the command "/no/such/program" was not found');
});

test("a launcher is chosen by name, the standard one by default, and an unknown name is refused", async () => {
  const named = (name: string): Launcher => ({ launch: () => Promise.reject(name) });
  const [standard, strict] = [named("standard"), named("strict")];
  expect(chooseLauncher({ strict })).toBe(plainLauncher);
  await expect(chooseLauncher({ standard, strict }).launch(node("server", ""))).rejects.toBe("standard");
  await expect(chooseLauncher({ standard, strict }, "strict").launch(node("server", ""))).rejects.toBe("strict");
  expect(chooseLauncher({ standard, off: strict }, "off")).toBe(plainLauncher);
  expect(() => chooseLauncher({ strict }, "constructor")).toThrow(
    'there is no launcher "constructor". The choices are "strict", "off".',
  );
});

test("a host's launcher always gets `force`, and a malformed one is named", async () => {
  const forced = [];
  const own = {
    async launch(spec) {
      const child = await plainLauncher.launch(spec);
      return {
        ...child,
        exited: Promise.reject(new Error("lost")),
        end: ({ force }) => child.end(void forced.push(force)),
      };
    },
  };
  const launch = (launcher) =>
    chooseLauncher({ own: launcher }, "own").launch(node("server", "process.stdin.resume()"));
  const child = await launch(own);
  await child.end();
  expect([forced, await child.exited]).toEqual([[false], { status: null, signal: null }]);
  await expect(launch(() => {})).rejects.toThrow('the launcher "own" has no "launch" method');
  await expect(launch({ launch() {} })).rejects.toThrow("without: stdin, stdout, stderr, exited, end");
});
