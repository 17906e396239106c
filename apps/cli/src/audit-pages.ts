import { setTimeout as sleep } from "node:timers/promises";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { performNamed } from "./gateway-client.js";

const PAGE = 2000;
const POLL_MS = 500;
const SHOWN_AT_FIRST = 10;

const idOf = (event: Json | undefined): number => Number(event?.get("id")?.value ?? 0);

/** Whether an event still lacks its outcome: a write is audited before it runs, and the event updated when it ends. */
export const lacksOutcome = (event: Json): boolean =>
  event.get("status")?.value === "unknown" && event.get("duration_ms")?.value === null;

async function page(filter: JsonObject, url: string | undefined): Promise<Json[]> {
  return (await performNamed("audit.events", filter, url)).get("events")?.items ?? [];
}

/** Matching events after an id, oldest first, a page at a time. */
export async function* pagesAfter(id: number, filter: JsonObject, url: string | undefined): AsyncGenerator<Json[]> {
  for (let after_id = id; ; ) {
    const found = await page({ ...filter, after_id, limit: PAGE }, url);
    yield found;
    if (found.length < PAGE) return;
    after_id = idOf(found.at(-1));
  }
}

/** Yields the last few matching events, then each new one. A running event is yielded again with its outcome. */
export async function* followEvents(filter: JsonObject, url: string | undefined): AsyncGenerator<Json[]> {
  // A running event may match the filter only once it has its outcome.
  const anyOutcome = { ...filter, status: undefined, search: undefined };
  const unfinished = new Set<number>();
  for (let seen: number | undefined; ; await sleep(POLL_MS)) {
    // In this order, each event up to the newest is either known to be running, or read with its outcome.
    const newest = Math.max(seen ?? 0, idOf((await page({ ...anyOutcome, limit: 1 }, url))[0]));
    if (newest === seen && unfinished.size === 0) continue;
    const running = new Set<number>();
    const from = Math.min(seen ?? 0, ...[...unfinished].map((id) => id - 1));
    for await (const found of pagesAfter(from, { ...anyOutcome, status: "unknown" }, url))
      for (const event of found.filter(lacksOutcome)) running.add(idOf(event));

    for (const id of [...unfinished].filter((each) => !running.has(each))) {
      unfinished.delete(id);
      yield (await page({ ...filter, after_id: id - 1, limit: 1 }, url)).filter((event) => idOf(event) === id);
    }
    for (const id of running) if (id > (seen ?? 0) && id <= newest) unfinished.add(id);

    const pages =
      seen === undefined
        ? [(await page({ ...filter, limit: SHOWN_AT_FIRST }, url)).reverse()]
        : pagesAfter(seen, filter, url);
    for await (const found of pages) {
      const fresh = found.filter((event) => idOf(event) <= newest);
      for (const event of fresh) if (!lacksOutcome(event)) unfinished.delete(idOf(event));
      yield fresh;
    }
    seen = newest;
  }
}
