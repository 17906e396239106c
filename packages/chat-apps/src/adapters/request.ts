import { timeoutSignal } from "@postern/core";
import { outboundFetch } from "@postern/core/network";

export const REQUEST_TIMEOUT_MS = 10_000;

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** A `fetch` for an app's library. It honours the proxy settings, and gives up on `signal` or after a timeout. */
export function fetchUntil(signal: AbortSignal, timeoutMs: number = REQUEST_TIMEOUT_MS): Fetch {
  return async (url, { method, headers, body } = {}) => {
    // Not `AbortSignal.any`, which leaves something behind on a long-lived signal at each use.
    const request = new AbortController();
    const timeout = timeoutSignal(timeoutMs);
    const abort = (): void => request.abort(signal.reason ?? timeout.reason);
    signal.throwIfAborted();
    for (const each of [signal, timeout]) each.addEventListener("abort", abort);
    try {
      const response = await outboundFetch(url, { method, headers, body, signal: request.signal } as RequestInit);
      const bytes = await response.arrayBuffer();
      return new Response(bytes.byteLength > 0 ? bytes : null, {
        status: response.status,
        headers: [...response.headers],
      });
    } finally {
      for (const each of [signal, timeout]) each.removeEventListener("abort", abort);
    }
  };
}
