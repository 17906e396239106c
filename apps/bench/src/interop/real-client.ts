import type { Peer } from "./peer.js";
import type { Wire } from "./scripted-model.js";

/** A third-party agent CLI. Its `name` is the one that `postern connect` takes. */
export interface RealClient extends Peer {
  /** What a user types to start it. */
  command: string;
  wire: Wire;
  /** The file in its home to which the snippet is added. Without one, the snippet is a command. */
  snippetFile?: string;
  /** Points it at the model with a dummy key, and turns off telemetry and update checks. Nothing here is about MCP. */
  settings(modelUrl: string): { env: Record<string, string>; files?: Record<string, string> };
  /** Arguments that make it take one prompt, which follows them, and exit. */
  args: string[];
}
