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

test("a launcher is chosen by name, the standard one by default, and an unknown name is refused", () => {
  const standard: Launcher = { launch: plainLauncher.launch };
  const strict: Launcher = { launch: plainLauncher.launch };
  expect(chooseLauncher({ strict })).toBe(plainLauncher);
  expect(chooseLauncher({ standard, strict })).toBe(standard);
  expect(chooseLauncher({ standard, strict }, "strict")).toBe(strict);
  expect(chooseLauncher({ standard, off: strict }, "off")).toBe(plainLauncher);
  expect(() => chooseLauncher({ strict }, "constructor")).toThrow(
    'there is no launcher "constructor". The choices are "strict", "off".',
  );
});
