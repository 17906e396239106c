import { expect } from "vitest";
import { agentGateway } from "./agents.js";

export const JUDGE = ["eval:read", "eval:write"];

export const taskFile = (count) =>
  Array.from({ length: count }, (_, at) =>
    JSON.stringify({ prompt: `task ${at}`, category: at % 2 ? "odd" : "even" }),
  ).join("\n");

/** Adds to an agent gateway what eval tests ask of it. */
export function withEvals(gateway) {
  const status = (run_id) => gateway.run("eval.status", { run_id });
  const ended = async (run_id) => {
    await expect.poll(async () => (await status(run_id)).status).not.toBe("running");
    return status(run_id);
  };
  const start = async (input) =>
    (await gateway.run("eval.run", { task_set: "set", candidates: ["rival"], k: 1, ...input })).run_id;
  return {
    ...gateway,
    status,
    start,
    /** A run's status, once it is no longer sampling. */
    ended,
    sampled: async (input) => ended(await start(input)),
    summary: (run_id) => gateway.run("eval.summary", { run_id }),
    async pairs(run_id) {
      const { items } = await gateway.run("eval.pending", { run_id, limit: 500 });
      return Promise.all(items.map(({ item_id }) => gateway.run("eval.pair", { item_id })));
    },
    restart: async (changes) => withEvals(await gateway.restart(changes)),
  };
}

/** An agent gateway with the task set "set", from a number of tasks or the text of a file. The baseline is "incumbent". */
export async function evalGateway(script, { tasks = 2, agent, ...options } = {}) {
  const gateway = await agentGateway(script, { ...options, agent: { llm_model: "incumbent", ...agent } });
  await gateway.run("tasks.import", { name: "set", file: typeof tasks === "number" ? taskFile(tasks) : tasks });
  return withEvals(gateway);
}

/** Works through the queue with a manager's `call`. The longer response wins. */
export async function judgeAll(call, run_id) {
  const { items } = await call("eval_pending", { run_id, limit: 500 });
  for (const { item_id } of items) {
    const { a, b } = await call("eval_get_pair", { item_id });
    const winner = ["b", "tie", "a"][1 + Math.sign(a.response.length - b.response.length)];
    await call("eval_verdict", { item_id, winner, dimensions: { length: winner } });
  }
}

/** A script whose replies wait, where `holds(request)`, until `release()`. `held` is the requests that have waited. */
export function holding(holds, script = () => "answer") {
  let release = () => {};
  let released = false;
  const open = new Promise((resolve) => {
    release = resolve;
  });
  const held = [];
  return {
    held,
    release() {
      released = true;
      release();
    },
    async script(request) {
      if (!released && holds(request) && held.push(request)) await open;
      return script(request);
    },
  };
}
