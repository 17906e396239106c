import { setTimeout as sleep } from "node:timers/promises";
import { type Answer, DOORS } from "./client.js";
import { insist, type Stage, stdioUpstream } from "./stage.js";

const RETENTION_MS = 20_000;
/** A gateway first prunes its log a minute after it starts. */
const PRUNE_PATIENCE_MS = 75_000;

// A call waits for a server that is starting only until `connect_timeout`, so that is as long as `start_timeout`.
export const SHORT_LIMITS: string = `[limits]
connect_timeout = "10s"
start_timeout = "10s"
call_idle_timeout = "1500ms"
call_timeout = "3s"
audit_retention = "${RETENTION_MS}ms"
${stdioUpstream("slow", "--connect-ms", "4000")}${["a", "b", "c"].map((id) => stdioUpstream(`silent_${id}`, "--connect-ms", "600000")).join("")}`;

export async function connecting(stage: Stage): Promise<void> {
  await stage.served("start_timeout", "of 10 s: an upstream that takes 4 s", () =>
    stage.call("MCP", "mcp__slow__take"),
  );
  await stage.check("start_timeout", "3 that never answer, all within 10 s more", "refused", async () => {
    const deadline = Date.now() + 10_000;
    const refused = async (): Promise<number> =>
      JSON.stringify(await stage.get("/api/mcp/servers")).split("within 10s (limits.start_timeout)").length - 1;
    for (; (await refused()) < 3; await sleep(100)) insist(Date.now() < deadline, "not all have been given up");
  });
}

export async function slowCalls(stage: Stage): Promise<void> {
  for (const door of DOORS) {
    const wait = (ms: number, progress: boolean) => (): Promise<Answer> =>
      stage.call(door, "mcp__slow__wait", JSON.stringify({ ms, progress }));
    await Promise.all([
      stage.served("call_idle_timeout", `of 1.5 s, ${door}: silent for 1 s`, wait(1000, false)),
      stage.refused("call_idle_timeout", `of 1.5 s, ${door}: silent for 20 s`, wait(20_000, false)),
      stage.served("call_timeout", `of 3 s, ${door}: progress for 2.2 s`, wait(2200, true)),
      stage.refused("call_timeout", `of 3 s, ${door}: progress for 20 s`, wait(20_000, true)),
    ]);
  }
}

export async function retention(stage: Stage): Promise<void> {
  const oldest = async (): Promise<{ id: number } | undefined> =>
    (await stage.get<{ events: { id: number }[] }>("/api/v1/audit/events?after_id=0&limit=1")).events[0];
  await stage.check("audit_retention", "of 20 s: the first event, and a new one", "pruned; kept", async () => {
    const deadline = Date.now() + PRUNE_PATIENCE_MS;
    do {
      insist(Date.now() < deadline, "the first event is still there");
      await stage.call("REST", "mcp__slow__held");
      await sleep(200);
    } while ((await oldest())?.id === 1);
    const { events } = await stage.get<{ events: unknown[] }>("/api/v1/audit/events?name=mcp__slow__held");
    insist(events.length > 0, "the new event is gone");
  });
}
