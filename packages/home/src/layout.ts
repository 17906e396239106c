import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";

/** The longest socket path that every system allows. Node silently truncates a longer one. */
const MAX_SOCKET_PATH = 100;

/** Where one gateway keeps everything. */
export interface Home {
  root: string;
  config: string;
  database: string;
  secretKey: string;
  functions: string;
  middleware: string;
  lock: string;
  /** The file that records whether a gateway has been started here. */
  state: string;
  socket: string;
  /** The file whose text a request on the socket must bear, since not every sandbox can keep a process from a socket. */
  socketToken: string;
  /** Calls `use` with a path to the socket that is short enough to connect to. */
  atSocket<T>(use: (path: string) => Promise<T>): Promise<T>;
}

/** Calls `use` with a short path to the socket: if needed, through a temporary symlink to the socket's folder. */
export async function byShortPath<T>(socket: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(socket) <= MAX_SOCKET_PATH) return use(socket);
  const folder = mkdtempSync(join(tmpdir(), "postern-"));
  try {
    symlinkSync(dirname(socket), join(folder, "home"));
    return await use(join(folder, "home", basename(socket)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function homeAt(path: string = process.env.POSTERN_HOME || join(homedir(), ".postern")): Home {
  const root = resolve(path);
  const socket = join(root, "postern.sock");
  return {
    root,
    config: join(root, "postern.toml"),
    database: join(root, "postern.db"),
    secretKey: join(root, "secret.key"),
    functions: join(root, "functions"),
    middleware: join(root, "middleware"),
    lock: join(root, "postern.lock"),
    state: join(root, "postern.state"),
    socket,
    socketToken: join(root, "postern.token"),
    atSocket: (use) => byShortPath(socket, use),
  };
}
