import { mkdirSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { Place } from "../layout.js";

/** A TCP connection that a strict process has made to one of its `hosts`. */
export interface AllowedConnection {
  /** The name or address that it asked for, as `canonicalHost` gives it. */
  readonly host: string;
  readonly port: number;
  /**
   * Opens a plain TCP connection to there, with the address check and through the gateway's proxy. It may be called
   * more than once. A failure is logged. What it opens allows half-close, and is destroyed when the process ends.
   */
  connect(): Promise<Socket>;
}

/** What another feature adds to one strict process. */
export interface Interception {
  /** These replace the process's own variables. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  /** Returns true to serve the connection itself. Nothing has been read from the socket, which allows half-close. */
  takeOver?(socket: Socket, connection: AllowedConnection): boolean;
}

/** `addFile` gives the process a read-only file, and returns the path at which it finds it. A throw stops the launch. */
export type Interceptor = (
  spec: LaunchSpec,
  addFile: (name: string, text: string) => string,
) => Interception | undefined | Promise<Interception | undefined>;

interface PreparedInterception {
  interception: Interception;
  /** Where its files are. */
  places: Place[];
}

export async function intercept(
  interceptor: Interceptor | undefined,
  spec: LaunchSpec,
  scratch: string,
): Promise<PreparedInterception> {
  const source = join(scratch, "given");
  const path = process.platform === "linux" ? "/run/postern" : source;
  let places: Place[] = [];
  const interception = await interceptor?.(spec, (name, text) => {
    mkdirSync(source, { recursive: true });
    writeFileSync(join(source, name), text);
    places = [{ path, source, access: "read" }];
    return join(path, name);
  });
  return { interception: interception ?? {}, places };
}
