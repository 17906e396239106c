import { subscribe } from "node:diagnostics_channel";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { LARGE_MESSAGE_CHANNEL } from "@postern/mcp-wire";

/** Long enough that few messages live through two collections, which would move them to the old generation. */
const BYTES_BETWEEN_COLLECTIONS = 8 * 2 ** 20;

type Collect = (options: { type: "minor" }) => void;

function prepareCollector(): Collect {
  // V8 counts Buffers as growth of the heap, of which it allows as little as 8 MB when few objects are being made.
  setFlagsFromString("--heap-growing-percent=200");
  if (globalThis.gc) return globalThis.gc;
  // This flag is set only while a context is made, so that no other context or worker gets `gc`.
  setFlagsFromString("--expose-gc");
  const collect: Collect = runInNewContext("gc");
  setFlagsFromString("--no-expose-gc");
  return collect;
}

/**
 * Collects the young generation after every few megabytes of large messages. Relaying them allocates Buffers but few
 * objects, so V8 would let the Buffers pile up and then mark the whole heap, which costs more than the relaying does.
 */
export function freeBuffersEarly(): void {
  let collect: Collect | undefined;
  let bytes = 0;
  subscribe(LARGE_MESSAGE_CHANNEL, (size) => {
    bytes += size as number;
    if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
    bytes = 0;
    collect ??= prepareCollector();
    setImmediate(collect, { type: "minor" });
  });
}
