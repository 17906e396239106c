import { isWithin } from "./paths.js";

/** What a confined process finds at a path and below it, unless a longer path says otherwise. */
export interface Place {
  /** Absolute, with no symbolic link in it. */
  readonly path: string;
  readonly access: "hidden" | "read" | "write" | "device";
  /** What is shown there, if it is not what the host has at `path`. Only for an isolated layout. */
  readonly source?: string;
}

/** What a confined process sees, whichever mechanism confines it. */
export interface Layout {
  /** False: it has the host's files, but for `places`. True: it has nothing but `places`, and no privilege. */
  readonly isolated: boolean;
  readonly places: readonly Place[];
  /** Folders that it must not rename, since that would put other files at a protected path. */
  readonly pinned: readonly string[];
  /** For an isolated layout: the text of further read-only files, by path. */
  readonly files?: Readonly<Record<string, string>>;
  /** Symbolic links to make, by path, where the host's are not shown. */
  readonly links?: Readonly<Record<string, string>>;
  /** "own" is a network with nothing in it but loopback. "inherited" is that of whatever runs the command. */
  readonly network: "inherited" | "own";
  /** For Seatbelt, whose "own" network has no loopback: the ports of the host's loopback that it may connect to. */
  readonly loopbackPorts?: readonly (number | "*")[];
}

/** The place that decides what a process finds at `path`. */
export function placeOf(path: string, places: readonly Place[]): Place | undefined {
  return outerFirst(places).findLast((place) => isWithin(path, place.path));
}

/** The order in which to apply places. Of two at the same path, the later one wins. */
export function outerFirst(places: readonly Place[]): Place[] {
  return [...new Map(places.map((place) => [place.path, place])).values()].sort(
    (a, b) => a.path.length - b.path.length,
  );
}
