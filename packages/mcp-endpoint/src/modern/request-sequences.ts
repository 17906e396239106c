import type { IdSequence } from "@postern/mcp-wire";

const MAX_SEQUENCES_PER_PRINCIPAL = 16;
const MAX_PRINCIPALS = 10_000;
const MAX_CLIENT_INFO_CHARS = 512;
/** How far behind the newest id one may arrive, since parallel requests travel on several connections. */
const REORDER_WINDOW = 31;

interface Sequence {
  /** Replaced when the sequence can no longer be told from another. */
  client: IdSequence;
  readonly clientInfo: string | undefined;
  readonly firstId: number;
  lastId: number;
  /** Bit n is set while `lastId - 1 - n` has not been seen. */
  skipped: number;
}

/** How far `id` is from continuing the sequence; infinite if the sequence has used it. */
function distanceTo({ firstId, lastId, skipped }: Sequence, id: number): number {
  if (id > lastId) return id - lastId;
  // A script that does not count sends the same id every time. Counters start at 0, or move on at once.
  if (id === lastId) return id === firstId && id !== 0 ? Number.MAX_VALUE : Number.POSITIVE_INFINITY;
  return lastId - id <= REORDER_WINDOW && skipped & (1 << (lastId - id - 1)) ? 0 : Number.POSITIVE_INFINITY;
}

function advance(sequence: Sequence, id: number): void {
  const step = id - sequence.lastId;
  if (step === 0) sequence.client.isCounted = false;
  else if (step < 0) sequence.skipped &= ~(1 << (-step - 1));
  else {
    // Whoever has moved on from a repeated id is counting, and may not be the one that sent it last.
    if (!sequence.client.isCounted) sequence.client = { isCounted: true };
    sequence.skipped = step > REORDER_WINDOW ? -1 : (sequence.skipped << step) | ((1 << (step - 1)) - 1);
    sequence.lastId = id;
  }
}

/**
 * Tells apart the sessionless clients of one principal, such as two windows of one editor. They send the same key and
 * `clientInfo`, and one client uses several TCP connections. But each counts its request ids upwards by itself.
 */
export class RequestSequences {
  readonly #byPrincipal = new Map<string, Sequence[]>();

  /** An object that is the same only for requests of one sequence. Undefined for an id that is not an integer. */
  identify(principalId: string, clientInfo: string | undefined, idText: string): IdSequence | undefined {
    const id = Number(idText);
    if (!Number.isSafeInteger(id)) return undefined;
    const sequences = this.#sequencesOf(principalId);
    const info = clientInfo?.slice(0, MAX_CLIENT_INFO_CHARS);
    let nearest: Sequence | undefined;
    let least = Number.POSITIVE_INFINITY;
    let isTied = false;
    for (const sequence of sequences) {
      const distance = sequence.clientInfo === info ? distanceTo(sequence, id) : Number.POSITIVE_INFINITY;
      if (distance <= least) isTied = distance === least;
      if (distance < least) [nearest, least] = [sequence, distance];
    }
    if (!nearest) {
      if (sequences.length === MAX_SEQUENCES_PER_PRINCIPAL) sequences.shift();
      const client = { isCounted: true };
      // A copy, since a slice would keep the whole of a large request in memory.
      sequences.push({ client, clientInfo: structuredClone(info), firstId: id, lastId: id, skipped: 0 });
      return client;
    }
    // Either could have sent it, so from here on neither is taken for the client that it was.
    if (isTied)
      for (const each of sequences)
        if (each.clientInfo === info && distanceTo(each, id) === least) each.client = { isCounted: true };
    advance(nearest, id);
    // The least recently used comes first, and is the one to be forgotten.
    if (nearest !== sequences.at(-1)) sequences.push(...sequences.splice(sequences.indexOf(nearest), 1));
    return nearest.client;
  }

  #sequencesOf(principalId: string): Sequence[] {
    let sequences = this.#byPrincipal.get(principalId);
    if (sequences) return sequences;
    if (this.#byPrincipal.size === MAX_PRINCIPALS)
      this.#byPrincipal.delete(this.#byPrincipal.keys().next().value ?? "");
    sequences = [];
    this.#byPrincipal.set(principalId, sequences);
    return sequences;
  }
}
