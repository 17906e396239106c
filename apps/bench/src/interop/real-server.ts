import type { Peer } from "./peer.js";
import type { Session } from "./session.js";
import type { Workplace } from "./workplace.js";

export interface StrictProfile {
  read?: string[];
  write?: string[];
  hosts?: string[];
  env?: Record<string, string>;
}

interface Launch {
  args?: string[];
  /** Added for the direct run only, to do by hand what Postern does by itself. */
  directArgs?: string[];
  env?: Record<string, string>;
  /** What it needs under `sandbox = "strict"`, as docs/sandbox.md shows. */
  strict?: StrictProfile;
}

/** A third-party server, and the work that is done with it. */
export interface RealServer extends Peer {
  /** By default stdio. Otherwise it listens on `$PORT`, at `/mcp` or `/sse`. */
  transport?: "http" | "sse";
  /** Prepares what it works on. Called before each run, on an emptied workplace. */
  setUp(place: Workplace): Launch | Promise<Launch>;
  work(session: Session, place: Workplace): Promise<void>;
  /** Text that differs between two direct runs, which `--control` shows. Each pattern has the `g` flag. */
  varies?: RegExp[];
}
