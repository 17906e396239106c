// Measures the CPU time of a call with an access token beside one with a key, in one running gateway.
import { parseArgs } from "node:util";
import { preload, readUsage } from "./bench/usage.js";
import { programPath } from "./harness/checkout.js";
import { startPostern } from "./harness/postern.js";
import { mcp } from "./harness/rpc.js";
import { signIn } from "./harness/sign-in.js";

const { values } = parseArgs({ options: { rounds: { type: "string", default: "41" } } });
const [CALLS_AT_ONCE, CALLS_PER_ROUND, WARM_UP_ROUNDS] = [20, 1000, 5];
const CALL = { name: "mcp__up__read", arguments: { text: "hello" } };

const quantile = (figures: number[], share: number): string =>
  (figures.toSorted((a, b) => a - b)[Math.floor(figures.length * share)] as number).toFixed(1);

const gateway = await startPostern({
  config: `[tools.up]\ncommand = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(programPath("echo-upstream"))}]\nisolation = "shared"\n`,
  keyFlags: ["--scopes", "tools:call", "--tools", "*"],
  nodeFlags: [preload("usage-probe")],
  ipc: true,
});

/** Microseconds of the gateway's CPU for each call. */
async function round(bearer: string): Promise<number> {
  const before = await readUsage(gateway);
  const caller = async (): Promise<void> => {
    for (let done = 0; done < CALLS_PER_ROUND / CALLS_AT_ONCE; done++) {
      const reply = await mcp(`${gateway.url}/mcp`, bearer, "tools/call", CALL);
      if (!reply.includes("hello")) throw new Error(reply);
    }
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, caller));
  return ((await readUsage(gateway)).cpuMicros - before.cpuMicros) / CALLS_PER_ROUND;
}

try {
  await mcp(`${gateway.url}/mcp`, gateway.key, "tools/list");
  const bearers = { key: gateway.key, token: (await signIn(gateway.url, gateway.key)).access_token };
  const pairs: Record<keyof typeof bearers, number>[] = [];
  for (let at = -WARM_UP_ROUNDS; at < Number(values.rounds); at++) {
    const pair = { key: 0, token: 0 };
    for (const kind of at % 2 ? (["key", "token"] as const) : (["token", "key"] as const))
      pair[kind] = await round(bearers[kind]);
    if (at >= 0) pairs.push(pair);
  }
  const added = pairs.map(({ key, token }) => 100 * (token / key - 1));
  console.log(`Medians of ${pairs.length} pairs of rounds, which take turns to go first`);
  for (const kind of ["key", "token"] as const)
    console.log(
      `  with a ${kind}: ${quantile(
        pairs.map((pair) => pair[kind]),
        0.5,
      )} µs of CPU`,
    );
  console.log(
    `  a token adds ${quantile(added, 0.5)}% (quartiles ${quantile(added, 0.25)} to ${quantile(added, 0.75)}); the goal is under 5%`,
  );
} finally {
  await gateway.stop();
}
