import { timeout, word } from "@postern/core";
import { z } from "zod";
import { address } from "./address.js";

/** The `[api]` table. */
export const apiSchema = z
  .strictObject({
    listen: address.prefault("127.0.0.1:8080").describe("Where to serve. A change needs a restart"),
    external_url: z
      .url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" })
      .transform((url) => url.replace(/\/+$/, ""))
      .optional()
      .describe("The address that clients use, behind a proxy"),
    allowed_hosts: z.array(z.string()).default([]).describe("Further names that `Host` and `Origin` may have"),
    mcp_server: z
      .strictObject({
        enabled: z.boolean().default(false).describe("Serve the management tools at /api/v1/mcp"),
        transport: word(["streamable", "sse"]).default("streamable").describe("Streamable HTTP, or the older HTTP+SSE"),
        session_timeout: timeout.prefault("30m").describe("How long an unused session lasts"),
        chat_timeout: timeout.prefault("2m").describe("How long chat waits for a reply"),
        stateless: z.boolean().default(false).describe("Keep no sessions"),
      })
      .prefault({}),
  })
  .prefault({});

export type ApiConfig = z.output<typeof apiSchema>;
