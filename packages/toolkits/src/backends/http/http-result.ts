import { isUtf8 } from "node:buffer";
import {
  Json,
  type JsonObject,
  jsonResult,
  markRedacted,
  type Secrets,
  toolError,
  toolResult,
} from "@postern/mcp-wire";
import type { Limits } from "../../limits.js";

export interface HttpReply {
  status: number;
  contentType: string;
  body: Buffer;
}

const MAX_ERROR_CHARS = 2000;
const TEXTUAL = /^text\/|[/+-](?:json|xml|yaml|javascript|urlencoded)$/;

function decode({ body, contentType }: HttpReply): string {
  const charset = /charset="?([\w-]+)/.exec(contentType)?.[1];
  try {
    return new TextDecoder(charset).decode(body);
  } catch {
    return body.toString(); // An unknown charset.
  }
}

/** Builds the result from `scrubbed`, and marks it as redacted if that differs from `received`. */
function resultFrom<Body>(
  received: Body,
  scrubbed: Body,
  toResult: (body: Body) => Json<JsonObject>,
): Json<JsonObject> {
  return scrubbed === received ? toResult(scrubbed) : markRedacted(toResult(scrubbed));
}

/**
 * An HTTP reply as a tool's result. The pipeline scrubs every result, but can't find a secret that has been cut in
 * half, escaped twice or encoded in base64. So a body is scrubbed here before any of those is done to it.
 */
export function resultOf(reply: HttpReply, { all, credentials }: Secrets, limits: Limits): Json<JsonObject> {
  const { status, body } = reply;
  const mimeType = reply.contentType.split(";")[0]?.trim() || "application/octet-stream";
  const isText = TEXTUAL.test(mimeType) || isUtf8(body);
  if (status < 200 || status >= 300) {
    const received = isText ? decode(reply) : "";
    return resultFrom(received, all.text(received), (text) =>
      toolError(
        `HTTP ${status}${text && `: ${text.slice(0, MAX_ERROR_CHARS)}`}${text.length > MAX_ERROR_CHARS ? "…" : ""}`,
      ),
    );
  }
  if (body.length === 0) return toolResult(`HTTP ${status}`);
  const kind = /^(image|audio)\/(?!svg)/.exec(mimeType)?.[1];
  if (!kind && isText) {
    const text = decode(reply);
    if (!mimeType.includes("json")) return toolResult(text);
    try {
      const json = Json.parse(text, { maxDepth: limits.message_depth, maxValues: limits.message_values });
      return resultFrom(json, credentials.json(json), jsonResult);
    } catch {
      // Labelled as JSON, but only text; or past a limit on what may be parsed.
      return toolResult(text);
    }
  }
  const received = body.toString("latin1");
  return resultFrom(received, credentials.text(received), (bytes) => {
    const data = Buffer.from(bytes, "latin1").toString("base64");
    const block = kind
      ? { type: kind, data, mimeType }
      : { type: "resource", resource: { uri: "http-reply:body", mimeType, blob: data } };
    return Json.of({ content: [block] });
  });
}
