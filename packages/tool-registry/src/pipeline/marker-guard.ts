import { hash } from "node:crypto";
import { type Fingerprints, onlyReads, PosternError, REDACTED, WORST_EFFECTS } from "@postern/core";
import { isRedacted, type Json, type JsonObject, type Reply, type Secrets } from "@postern/mcp-wire";
import { type Callable, isTool, type Tool } from "../catalogue/tool.js";
import { wordsOf } from "../search/search-terms.js";
import { MARKER_CLUE, type MarkerPlace, markerPlaces } from "./marker-places.js";

const MAX_PLACES = 1000;
const MAX_SUBJECTS = 64;
const MAX_SUBJECT_CHARS = 1024;
const READING_VERB = /^(?:search|find|grep|list|get|read)$/;
/** After a reading verb, these words show that the tool writes: `find_and_modify`, `list_append`. */
const WRITING_WORD = /^(?:and|or|then|replace|write|update|upsert|create|set|add|append|insert|push|put|edit|save)$/;

/** Who put a marker in a reply: the gateway, in place of a secret, or the backend, as text of its own. */
type Author = "gateway" | "backend";

/** Computes the marker fingerprints of one server or toolkit. They are digests, since results are not stored. */
class Digests {
  readonly #backend: string;

  constructor(callable: Callable) {
    this.#backend =
      callable.server ?? (isTool(callable) && callable.toolkit ? `toolkit ${callable.toolkit}` : "in-process");
  }

  /** Stored once a secret has been redacted from any of this backend's replies. */
  get everRedacted(): string {
    return this.#of("redacted");
  }

  exact(author: Author, { before, after }: MarkerPlace): string {
    return this.#of(author, before, after);
  }

  /** A digest for each side of the marker that has words, so that a line still matches after one side is edited. */
  sides(author: Author, { before, after }: MarkerPlace): string[] {
    return [
      ...(before ? [this.#of(`${author} before`, before)] : []),
      ...(after ? [this.#of(`${author} after`, after)] : []),
    ];
  }

  all(author: Author, places: MarkerPlace[], args: Json<JsonObject>): string[] {
    const ofPlaces = places.flatMap((place) => [this.exact(author, place), ...this.sides(author, place)]);
    return [...new Set([...ofPlaces, ...this.subjects(author, args)])];
  }

  /** What a call is about, such as a file's path: its short string arguments. */
  subjects(author: Author, args: Json<JsonObject>): string[] {
    return Object.values(args.value)
      .flat()
      .filter((value): value is string => typeof value === "string" && value.length <= MAX_SUBJECT_CHARS)
      .slice(0, MAX_SUBJECTS)
      .map((value) => this.#of(`${author} subject`, value));
  }

  #of(...parts: string[]): string {
    return hash("sha256", JSON.stringify([this.#backend, ...parts]), "base64url").slice(0, 22);
  }
}

/** A tool without annotations counts as writing, unless its name says that it reads, so searches are not refused. */
function mayWrite({ effects, names, server }: Tool): boolean {
  if (!server || effects !== WORST_EFFECTS) return !onlyReads(effects);
  // The last of `names` has the default prefix. Strip it: a server named "search" may have tools that write.
  const [verb = "", ...rest] = wordsOf(names.at(-1)?.split("__").at(-1) ?? "");
  return !READING_VERB.test(verb) || rest.some((word) => WRITING_WORD.test(word));
}

/**
 * Stops a client that reads, edits and writes back from overwriting a real secret with `[redacted]`. The positions of
 * markers in each backend's replies are stored in the database, so the check covers every key and replica.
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
    const digests = new Digests(callable);
    // If a toolkit has already scrubbed the reply, none of its markers can be attributed to the backend.
    const own = isRedacted(received) ? [] : markerPlaces(received.result ?? received.error, MAX_PLACES);
    if (own.length > 0) this.#fingerprints.add(digests.all("backend", own, args));
    if (!isRedacted(sent)) return;
    const counts = new Map(own.map(({ before, after, count }) => [`${before}\n${after}`, count]));
    const added = markerPlaces(body, MAX_PLACES).filter(
      ({ before, after, count }) => count > (counts.get(`${before}\n${after}`) ?? 0),
    );
    this.#fingerprints.add([digests.everRedacted, ...digests.all("gateway", added, args)]);
  }

  /** Rejects if the call would write the gateway's marker back. Returns undefined if no lookup is needed. */
  check(tool: Tool, args: Json<JsonObject>, secrets: Secrets): Promise<void> | undefined {
    if ((!tool.secrets && secrets.all.isEmpty) || !mayWrite(tool) || !args.mentions(MARKER_CLUE)) return undefined;
    const places = markerPlaces(args, MAX_PLACES);
    return places.length > 0 ? this.#judge(tool, args, places) : undefined;
  }

  async #judge(tool: Tool, args: Json<JsonObject>, places: MarkerPlace[]): Promise<void> {
    const digests = new Digests(tool);
    const sought = [...digests.all("gateway", places, args), ...digests.all("backend", places, args)];
    const known = await this.#fingerprints.among([digests.everRedacted, ...sought]);
    if (!known.has(digests.everRedacted)) return;
    const anyKnown = (some: string[]): boolean => some.some((digest) => known.has(digest));
    const aboutRedacted = anyKnown(digests.subjects("gateway", args));
    // A document about redaction may show the very line that was redacted in another file.
    const aboutOwnText = !aboutRedacted && anyKnown(digests.subjects("backend", args));
    const authors: Author[] = aboutOwnText ? ["backend", "gateway"] : ["gateway", "backend"];

    const isOurs = (place: MarkerPlace): boolean => {
      const author =
        authors.find((each) => known.has(digests.exact(each, place))) ??
        authors.find((each) => anyKnown(digests.sides(each, place)));
      // A marker in an unknown position is allowed only in prose, in a call whose subject was never redacted.
      return author ? author === "gateway" : !place.inProse || aboutRedacted;
    };
    if (places.length <= MAX_PLACES && !places.some(isOurs)) return;
    throw new PosternError(
      "denied",
      `${tool.name} was not called: its arguments hold ${REDACTED}. Postern put that marker in place of a secret in an ` +
        "earlier reply from the same backend, and writing it back would replace the real value. Make an edit that " +
        "leaves that part alone, or ask a person to make this one.",
    );
  }
}
