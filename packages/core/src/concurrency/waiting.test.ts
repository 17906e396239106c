import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { defaultLimits, withTimeout } from "../index.js";

test("an answer that arrived while the process was paused is read before its deadline is enforced", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const answer = once(server, "connection").then(([socket]) => socket.destroy() && "answered");
  await new Promise(setImmediate);

  const waiting = withTimeout({ ...defaultLimits(), connect_timeout: 20 }, "connect_timeout", (deadline) =>
    deadline.race(answer),
  );
  const dial = `require("net").connect(${server.address().port}, "127.0.0.1", () => setTimeout(process.exit, 300))`;
  execFileSync(process.execPath, ["-e", dial]);
  expect(await waiting).toBe("answered");
});
