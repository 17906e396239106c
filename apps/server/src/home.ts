import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where one gateway keeps everything. */
export interface Home {
  root: string;
  config: string;
  database: string;
  secretKey: string;
  lock: string;
  socket: string;
}

export function homeAt(path: string = process.env.POSTERN_HOME || join(homedir(), ".postern")): Home {
  const root = resolve(path);
  return {
    root,
    config: join(root, "postern.toml"),
    database: join(root, "postern.db"),
    secretKey: join(root, "secret.key"),
    lock: join(root, "postern.lock"),
    socket: join(root, "postern.sock"),
  };
}
