// Goes just below each limit and well past it, on a gateway under a memory cap, while another caller must be served.
import { freePort } from "@postern/testkit/ports";
import { programPath } from "./harness/checkout.js";
import { LOOPBACK, startServer } from "./harness/processes.js";
import { callsInFlight, isolatedConnections, sessions, skills, toolNames } from "./limits/count-cases.js";
import { largeCallsAtOnce, largeReplies, largeRequests } from "./limits/message-cases.js";
import { expectServed, HEAP_MIB, printRow, RESIDENT_MIB, Stage, stdioUpstream } from "./limits/stage.js";
import { connecting, retention, SHORT_LIMITS, slowCalls } from "./limits/time-cases.js";

console.log(`The heap is capped at ${HEAP_MIB} MiB, and resident memory must stay under ${RESIDENT_MIB} MiB.\n`);
printRow("Limit", "Case", ["Took, ms", "Other, ms", "Peak, MiB"], "Outcome");

const hurried = await Stage.start(SHORT_LIMITS);
await connecting(hurried);
await slowCalls(hurried);

const port = await freePort();
const upstream = await startServer({
  name: "The upstream",
  args: [programPath("limits-upstream"), "--port", `${port}`],
  port,
});
const remote = (id: string): string => `[tools.${id}]\nurl = "http://${LOOPBACK}:${port}/${id}"\n`;
// Cases count and release one key's calls with another key, so all keys share the stdio process.
const usual = await Stage.start(
  `${stdioUpstream("stdio")}isolation = "shared"\n${remote("http")}${remote("events")}${remote("apart")}isolation = "key"\n`,
);
// A call waits for a server that is starting, as a list may not.
expectServed(await usual.call("MCP", "mcp__stdio__take"));
for (const cases of [
  toolNames,
  callsInFlight,
  sessions,
  isolatedConnections,
  skills,
  largeRequests,
  largeReplies,
  largeCallsAtOnce,
]) {
  await cases(usual);
}
await retention(hurried);
await Promise.all([usual.gateway.stop(), hurried.gateway.stop(), upstream.stop()]);

const failures = usual.failures + hurried.failures;
console.log(
  `\n${failures || "No"} failures, in ${process.uptime().toFixed(0)} s. "Other" is the longest that another caller waited.`,
);
process.exit(failures > 0 ? 1 : 0);
