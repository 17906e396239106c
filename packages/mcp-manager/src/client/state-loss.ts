import { type Caller, Json, type Reply, withMeta } from "@postern/mcp-wire";

/** A principal's process or session has been replaced, and what the server kept in it is gone. */
export interface StateLoss {
  principalId: string;
  reason: string;
}

/** Makes the first call after a loss, and says what happened. The content of a good result is left as it is. */
export async function reportStateLoss(
  { reason }: StateLoss,
  caller: Caller,
  call: () => Promise<Reply>,
): Promise<Reply> {
  const text = `Postern reconnected to this server before this call (${reason}). Any state from earlier calls is lost.`;
  caller.notify("notifications/message", Json.of({ level: "warning", logger: "postern", data: text }));
  const reply = await call();
  if (!reply.result) return reply;
  const result = withMeta(reply.result, { "postern/state_lost": text });
  const content = result.get("content");
  if (result.get("isError")?.value !== true || !content?.isArray) return { result };
  return { result: result.with({ content: [...content.items, { type: "text", text }] }) };
}
