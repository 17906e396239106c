import { messageOf, PosternError } from "@postern/core";
import { type Caller, Json, type JsonObject, Meta, type Reply, withMeta } from "@postern/mcp-wire";
import { SessionExpired } from "../transports/http-errors.js";
import type { Connection } from "./connection.js";

const POLL_MS = 1000;

/** Calls a 2025 tool that runs only as a task, and waits for it, so that to the caller it is an ordinary tool. */
export async function runAsTask(connection: Connection, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
  const created = await connection.request("tools/call", params.with({ task: {} }), { caller, continues: true });
  const taskId = created.result?.get("task")?.get("taskId");
  if (!taskId) return created;

  const task = Json.of<JsonObject>({ taskId });
  let progress = 0;
  // Each successful poll is reported as progress, since a task has no other way to show that it is alive.
  const poll = setInterval(async () => {
    const status = await connection.request("tasks/get", task, { cancellation: caller.cancellation }).catch(() => {});
    const message = status?.result?.get("statusMessage");
    if (status?.result) caller.notify("notifications/progress", Json.of({ progress: ++progress, message }));
  }, POLL_MS);
  try {
    const reply = await connection.request("tasks/result", task, { caller, origin: params });
    return reply.result ? { result: withMeta(reply.result, { [Meta.relatedTask]: undefined }) } : reply;
  } catch (error) {
    connection.request("tasks/cancel", task).catch(() => {});
    // The tool has started, so this must not look like an unsent request, which would be retried.
    const neverArrived = error instanceof SessionExpired || PosternError.from(error).code === "unavailable";
    throw neverArrived ? new PosternError("outcome_unknown", messageOf(error)) : error;
  } finally {
    clearInterval(poll);
  }
}
