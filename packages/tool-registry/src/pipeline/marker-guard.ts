import { type Fingerprints, PosternError, REDACTED } from "@postern/core";
import { isRedacted, type Json, type JsonObject, type Reply } from "@postern/mcp-wire";
import type { Callable, Tool } from "../catalogue/tool.js";
import { ANY_REDACTED, type Author, BackendDigests, fileDigests, lineDigests } from "./marker-digests.js";
import { MARKER_CLUE, type MarkerPlace, markerPlaces } from "./marker-places.js";
import { mayWrite, onlyAdds } from "./marker-writers.js";

const MAX_PLACES = 1000;

/**
 * Stops a client that reads, edits and writes back from overwriting a real secret with `[redacted]`, through the same
 * backend or another. The positions of markers in replies are stored in the database, so the check covers every key and
 * replica.
 */
export class MarkerGuard {
  readonly #fingerprints: Fingerprints;

  constructor(fingerprints: Fingerprints) {
    this.#fingerprints = fingerprints;
  }

  /** Remembers the markers in a reply, as it was `received` and as it is `sent`. */
  note(callable: Callable, args: Json<JsonObject>, received: Reply, sent: Reply): void {
    const body = sent.result ?? sent.error;
    if (!body.mentions(REDACTED)) return;
    const digests = new BackendDigests(callable);
    // If a toolkit has already scrubbed the reply, none of its markers can be attributed to the backend.
    const own = isRedacted(received) ? [] : markerPlaces(received.result ?? received.error, MAX_PLACES);
    if (own.length > 0) this.#fingerprints.add(digests.all("backend", own, args));
    if (!isRedacted(sent)) return;
    const counts = new Map(own.map(({ before, after, count }) => [`${before}\n${after}`, count]));
    const added = markerPlaces(body, MAX_PLACES).filter(
      ({ before, after, count }) => count > (counts.get(`${before}\n${after}`) ?? 0),
    );
    const shared = new Set([ANY_REDACTED, ...added.flatMap(lineDigests), ...fileDigests(args)]);
    this.#fingerprints.add([digests.everRedacted, ...digests.all("gateway", added, args), ...shared]);
  }

  /** Rejects if the call would write the gateway's marker back. Returns undefined if no lookup is needed. */
  check(tool: Tool, args: Json<JsonObject>): Promise<void> | undefined {
    if (!args.mentions(MARKER_CLUE) || !mayWrite(tool)) return undefined;
    const places = markerPlaces(args, MAX_PLACES);
    return places.length > 0 ? this.#judge(tool, args, places) : undefined;
  }

  async #judge(tool: Tool, args: Json<JsonObject>, places: MarkerPlace[]): Promise<void> {
    const digests = new BackendDigests(tool);
    const mayOverwrite = !onlyAdds(tool);
    const files = fileDigests(args);
    const known = await this.#fingerprints.among([
      digests.everRedacted,
      ...digests.all("gateway", places, args),
      ...digests.all("backend", places, args),
      ...places.flatMap(lineDigests),
      ...(mayOverwrite ? [ANY_REDACTED, ...files] : []),
    ]);
    const anyKnown = (some: string[]): boolean => some.some((digest) => known.has(digest));
    if (!anyKnown([digests.everRedacted, ANY_REDACTED])) return;
    const aboutRedacted = anyKnown([...digests.subjects("gateway", args), ...files]);
    // A document about redaction may show the very line that was redacted in another file.
    const aboutOwnText = !aboutRedacted && anyKnown(digests.subjects("backend", args));
    const authors: Author[] = aboutOwnText ? ["backend", "gateway"] : ["gateway", "backend"];

    const isOurs = (place: MarkerPlace): boolean => {
      const author =
        authors.find((each) => known.has(digests.exact(each, place))) ??
        authors.find((each) => anyKnown(digests.sides(each, place)));
      if (author === "backend" && aboutOwnText) return false;
      if (author === "gateway") return true;
      // The line was redacted in another backend's reply. A tool that only adds may quote it.
      if (anyKnown(lineDigests(place))) return mayOverwrite;
      if (author) return false;
      // In a new position, a backend whose own replies were redacted takes the marker only in prose.
      return aboutRedacted || (!place.inProse && known.has(digests.everRedacted));
    };
    if (places.length <= MAX_PLACES && !places.some(isOurs)) return;
    throw new PosternError(
      "denied",
      `${tool.name} was not called: its arguments hold ${REDACTED}. Postern put that marker in place of a secret in an ` +
        "earlier reply, and writing it back would replace the real value. Make an edit that leaves that part alone, " +
        "or ask a person to make this one.",
    );
  }
}
