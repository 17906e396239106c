import { rawClientOf } from "@postern/testkit/raw-client";
import { expect, onTestFinished, vi } from "vitest";
import { defineTool, z } from "../../dist/index.js";
import { startGateway } from "./gateway.js";

/** The id of the approval that a result says to wait for, if it does. */
export const heldAs = (result) => result._meta?.["postern/approval"]?.approval_id;

/** An in-process tool that notes each run's arguments in `runs`. */
export function noting(runs, name, more) {
  const handler = (args) => runs.push(args) && `${name} ran`;
  return defineTool({ name, description: `The tool ${name}.`, input: z.looseObject({}), handler, ...more });
}

/**
 * A gateway with the dangerous tool `wipe`, and a raw `client` whose key is named "bot". A held call is told at once
 * to come back, unless the gateway is `patient`.
 */
export async function gatedGateway({ patient = false, limits, config, tools = [], home, runs = [] } = {}) {
  const gateway = await startGateway({
    home,
    config: { ...config, limits: { approval_wait: patient ? "45s" : "1ms", shutdown_timeout: "1ms", ...limits } },
    tools: [noting(runs, "wipe", { effects: ["write", "destructive"], dangerous: true }), ...tools],
  });
  const pending = async () => (await gateway.run("approvals.list", {})).approvals;
  const client = home ? undefined : await rawClientOf(gateway, "modern", { name: "bot" });
  return {
    ...gateway,
    runs,
    client,
    pending,
    call: async (name, args) => (await client.call(name, args)).result,
    approve: (id) => gateway.run("approvals.approve", { id }),
    statusOf: async (id) => (await gateway.run("approvals.show", { id })).status,
    /** The id of the one approval that is pending, once there is one. */
    async waiting() {
      await expect.poll(pending).toHaveLength(1);
      return (await pending())[0].id;
    },
    async restart() {
      await gateway.close();
      return gatedGateway({ patient, limits, config, tools, home: gateway.home, runs });
    },
  };
}

/** Moves this process's clock ahead until the test ends. Timers are left alone. */
export function skipMinutes(minutes) {
  const now = vi.isMockFunction(Date.now) ? Date.now.getMockImplementation() : Date.now;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + minutes * 60_000);
  onTestFinished(() => clock.mockRestore());
}
