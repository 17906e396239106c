import { inspect } from "node:util";
import { PosternError, REDACTED } from "@postern/core";
import {
  EMPTY_OBJECT,
  isRedacted,
  type JsonObject,
  markRedacted,
  REDACTED_META,
  type Reply,
  type Secrets,
} from "@postern/mcp-wire";
import type { Call, Stage } from "./call.js";
import type { MarkerGuard } from "./marker-guard.js";

/** Added to the audit event's detail when a reply was scrubbed. */
export const REDACTED_NOTE = `A secret in the reply was replaced by ${REDACTED}`;

/** The stage that redacts secrets in every reply. */
export function scrub(markers: MarkerGuard): Stage {
  return (call) => {
    const { secrets, reply: received } = call;
    if (!secrets.all.isEmpty) {
      call.reply = scrubReply(received, secrets);
      if (isRedacted(call.reply)) call.note(REDACTED_NOTE);
    }
    // A backend without secrets may still have the marker in text of its own, which it must be able to save.
    markers.note(call.callable, call.arguments, received, call.reply);
  };
}

/** Redacts secrets in a callable's error. An error thrown before `invoke` holds no backend output. */
export function scrubFailure(call: Call, failure: PosternError): PosternError {
  if (!call.timed || failure.code === "login_required") return failure;
  const message = call.secrets.all.text(failure.message);
  if (message.includes(REDACTED) && !call.notes?.includes(REDACTED_NOTE)) call.note(REDACTED_NOTE);
  return message === failure.message ? failure : new PosternError(failure.code, message, failure);
}

/** An error for the gateway's log: itself, or its scrubbed text if it holds a secret. */
export function loggable(thrown: unknown, { all }: Secrets): unknown {
  const text = inspect(thrown);
  const scrubbed = all.text(text);
  return scrubbed === text ? thrown : scrubbed;
}

/** Returns the same object if the reply held no secret. */
function scrubReply(reply: Reply, { all, credentials }: Secrets): Reply {
  if (reply.result) {
    const result = credentials.json(reply.result);
    return result === reply.result ? reply : { result: markRedacted(result) };
  }
  const error = all.json(reply.error);
  if (error === reply.error) return reply;
  // Clients keep only an error's code, message and data, so the mark goes in `data` unless that is not an object.
  const data = error.get<JsonObject>("data") ?? EMPTY_OBJECT;
  return { error: error.with(data.isObject ? { data: markRedacted(data) } : { _meta: REDACTED_META }) };
}
