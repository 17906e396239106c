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
import type { Limits } from "./limits.js";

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
    return body.toString(); // A charset that nobody has heard of.
  }
}

/** An HTTP reply as a tool's result. */
export function resultOf(reply: HttpReply, secrets: Secrets, limits: Limits): Json<JsonObject> {
  const { status, body } = reply;
  const mimeType = reply.contentType.split(";")[0]?.trim() || "application/octet-stream";
  const isText = TEXTUAL.test(mimeType) || isUtf8(body);
  if (status < 200 || status >= 300) {
    // Scrubbed before it is cut, so that the cut can't leave half a secret.
    const received = isText ? decode(reply) : "";
    const text = secrets.all.text(received);
    const error = toolError(
      `HTTP ${status}${text && `: ${text.slice(0, MAX_ERROR_CHARS)}`}${text.length > MAX_ERROR_CHARS ? "…" : ""}`,
    );
    return text === received ? error : markRedacted(error);
  }
  if (body.length === 0) return toolResult(`HTTP ${status}`);
  const kind = /^(image|audio)\/(?!svg)/.exec(mimeType)?.[1];
  if (!kind && isText) {
    const text = decode(reply);
    try {
      if (mimeType.includes("json")) {
        // Scrubbed before it is also written as text, where a secret would be escaped twice.
        const received = Json.parse(text, { maxDepth: limits.message_depth, maxValues: limits.message_values });
        const json = secrets.credentials.json(received);
        return json === received ? jsonResult(json) : markRedacted(jsonResult(json));
      }
    } catch {
      // Labelled as JSON, but only text; or past a limit on what may be parsed.
    }
    return toolResult(text);
  }
  const received = body.toString("latin1");
  const bytes = secrets.credentials.text(received);
  const data = Buffer.from(bytes, "latin1").toString("base64");
  const block = kind
    ? { type: kind, data, mimeType }
    : { type: "resource", resource: { uri: "http-reply:body", mimeType, blob: data } };
  const result = Json.of<JsonObject>({ content: [block] });
  return bytes === received ? result : markRedacted(result);
}
