import { hash } from "node:crypto";
import type { Json, JsonObject } from "@postern/mcp-wire";
import { type Callable, isTool } from "../catalogue/tool.js";
import type { MarkerPlace } from "./marker-places.js";

const MAX_SUBJECTS = 64;
const MAX_SUBJECT_CHARS = 1024;
/** Arguments whose text is a program, so that any of its words may name a file. */
const PROGRAM = /^(?:commands?|cmd|script|code|args|argv|input|patch|diff)$/i;
const MAX_PROGRAM_CHARS = 2 ** 16;

/** Who put a marker in a reply: the gateway, in place of a secret, or the backend, as text of its own. */
export type Author = "gateway" | "backend";

/** Digests are stored in place of the text, since results are not stored. */
const digestOf = (...parts: string[]): string => hash("sha256", JSON.stringify(parts), "base64url").slice(0, 22);

const stringsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");

/** Computes the marker fingerprints of one server or toolkit. */
export class BackendDigests {
  readonly #backend: string;

  constructor(callable: Callable) {
    this.#backend =
      callable.server ?? (isTool(callable) && callable.toolkit ? `toolkit ${callable.toolkit}` : "in-process");
  }

  /** Stored once a secret has been redacted from any of this backend's replies. */
  get everRedacted(): string {
    return digestOf(this.#backend, "redacted");
  }

  exact(author: Author, { before, after }: MarkerPlace): string {
    return digestOf(this.#backend, author, before, after);
  }

  /** A digest for each side of the marker that has words, so that a line still matches after one side is edited. */
  sides(author: Author, { before, after }: MarkerPlace): string[] {
    return [
      ...(before ? [digestOf(this.#backend, `${author} before`, before)] : []),
      ...(after ? [digestOf(this.#backend, `${author} after`, after)] : []),
    ];
  }

  all(author: Author, places: MarkerPlace[], args: Json<JsonObject>): string[] {
    const ofPlaces = places.flatMap((place) => [this.exact(author, place), ...this.sides(author, place)]);
    return [...new Set([...ofPlaces, ...this.subjects(author, args)])];
  }

  /** What a call is about, such as a file's path: its short string arguments. */
  subjects(author: Author, args: Json<JsonObject>): string[] {
    return Object.values(args.value)
      .flatMap(stringsOf)
      .filter(({ length }) => length <= MAX_SUBJECT_CHARS)
      .slice(0, MAX_SUBJECTS)
      .map((value) => digestOf(this.#backend, `${author} subject`, value));
  }
}

/** Stored once a secret has been redacted from a reply of any backend. */
export const ANY_REDACTED: string = digestOf("redacted");

/** A marker's line, as any backend would have it. A value is also known by its name alone, as in `echo NAME=…`. */
export function lineDigests({ before, after, inProse }: MarkerPlace): string[] {
  const name = inProse ? "" : (before.split(" ").at(-1) as string).toLowerCase();
  return Object.entries({ before, after, name }).flatMap(([side, words]) => (words ? [digestOf(side, words)] : []));
}

/** The files that a call names, without their folders, since each backend has its own path to the same file. */
export function fileDigests(args: Json<JsonObject>): string[] {
  const paths = Object.entries(args.value).flatMap(([name, value]) =>
    stringsOf(value).flatMap((text) => {
      if (PROGRAM.test(name)) return text.slice(0, MAX_PROGRAM_CHARS).split(/[\s"'`<>|;&()=,]+/);
      const isPath = /path|file/i.test(name) || !/\s/.test(text);
      return isPath && text.length <= MAX_SUBJECT_CHARS ? [text] : [];
    }),
  );
  const files = paths.flatMap((path) => (/[./\\]\w/.test(path) ? path.split(/[/\\:]/).at(-1) || [] : []));
  return [...new Set(files)].slice(0, MAX_SUBJECTS).map((file) => digestOf("file", file));
}
