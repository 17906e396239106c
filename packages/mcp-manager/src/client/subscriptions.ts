import { Cancellation, PosternError } from "@postern/core";
import { Json, type JsonObject } from "@postern/mcp-wire";
import type { Connection } from "./connection.js";

const ENDED = new PosternError("cancelled", "The subscription is no longer wanted.");
const LISTEN_AGAIN_MS = 1000;

/**
 * Holds a 2026 `subscriptions/listen` open until `until` is cancelled, opening it again whenever the server ends it.
 * `onAgain` runs each time it is back, since something may have been missed. Resolves once it is first acknowledged.
 */
export function listen(
  connection: Connection,
  filter: JsonObject,
  until: Cancellation,
  onAgain?: () => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let accepted = false;
    const onAcknowledged = (honoured: Json | undefined): void => {
      if (accepted) onAgain?.();
      accepted = (honoured?.members.size ?? 0) > 0;
      resolve();
    };
    // Each request has a cancellation of its own, since listeners on `until` would pile up for as long as it lasts.
    let current: Cancellation | undefined;
    until.onCancel((reason) => current?.cancel(reason));
    const open = async (): Promise<void> => {
      current = until.reason ? until : new Cancellation();
      const options = { cancellation: current, onAcknowledged };
      const failure = await connection
        .request("subscriptions/listen", Json.of({ notifications: filter }), options)
        .then(
          ({ error }) => new PosternError("upstream_failed", `it refused the subscription: ${error?.value.message}`),
          PosternError.from,
        );
      reject(failure);
      if (accepted && !until.reason && !connection.closeReason) setTimeout(open, LISTEN_AGAIN_MS).unref();
    };
    void open();
  });
}

/** Subscribes to one resource in the connection's own era, and gives the function that unsubscribes. */
export async function subscribe(connection: Connection, uri: string, deadline: Cancellation): Promise<() => void> {
  if (connection.negotiated.era === "modern") {
    const until = new Cancellation();
    await deadline.race(listen(connection, { resourceSubscriptions: [uri] }, until)).catch((error: unknown) => {
      until.cancel(ENDED);
      throw error;
    });
    return () => until.cancel(ENDED);
  }
  const params = Json.of<JsonObject>({ uri });
  const { error } = await connection.request("resources/subscribe", params, { cancellation: deadline });
  if (error) throw new PosternError("upstream_failed", `it refused the subscription: ${error.value.message}`);
  // If unsubscribing fails, the server only sends updates that are ignored.
  return () => void connection.request("resources/unsubscribe", params).catch(() => {});
}
