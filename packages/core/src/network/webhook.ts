import { createHmac } from "node:crypto";
import { z } from "zod";
import { timeoutSignal } from "../concurrency/waiting.js";
import { messageOf, PosternError } from "../errors.js";
import { outboundFetch } from "./outbound.js";

export const httpUrl = z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" });

export interface Webhook {
  url: string;
  secret?: string | undefined;
}

const TIMEOUT_MS = 10_000;

/**
 * Posts once, with a Standard Webhooks signature, and returns the reason if that failed. `id` stays the same across
 * retries, so that a receiver can detect duplicates.
 */
export async function postWebhook(
  { url, secret }: Webhook,
  id: string,
  payload: object,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const body = JSON.stringify(payload);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers: Record<string, string> = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
  };
  if (secret) {
    const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice(6), "base64") : secret;
    headers["webhook-signature"] =
      `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  }
  try {
    const signals = [timeoutSignal(TIMEOUT_MS), ...(signal ? [signal] : [])];
    const response = await outboundFetch(url, {
      method: "POST",
      headers,
      body,
      signal: AbortSignal.any(signals),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered HTTP ${response.status}`;
  } catch (error) {
    if (error instanceof PosternError) return error.message;
    // fetch's own message may quote the URL, which is often the secret.
    return messageOf((error as Error).cause ?? (error as Error).name);
  }
}
