import { randomBytes } from "node:crypto";
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { type PosternOptions, type RunningPostern, startPostern } from "./postern.js";

const SHARED_FOLDERS = ["skills", "agents"];

export type Replicas = [RunningPostern, ...RunningPostern[]];

/** Starts real gateways on the empty database at `url`, with one key. The first is prepared, and holds what they share. */
export async function startReplicas(options: PosternOptions, url: string, count: number): Promise<Replicas> {
  const common = {
    ...options,
    config: `${options.config}\n[database]\nurl = ${JSON.stringify(url)}\n`,
    env: { ...options.env, POSTERN_SECRET_KEY: randomBytes(32).toString("hex") },
  };
  const first = await startPostern(common);
  const replicas: Replicas = [first];
  const prepare: PosternOptions["prepare"] = async ({ folder }) => {
    for (const name of SHARED_FOLDERS) {
      await mkdir(join(first.folder, name), { recursive: true });
      await symlink(join(first.folder, name), join(folder, name));
    }
  };
  try {
    while (replicas.length < count) replicas.push(await startPostern({ ...common, key: first.key, prepare }));
    return replicas;
  } catch (error) {
    await stopReplicas(replicas);
    throw error;
  }
}

/** The first goes last, since the shared folders go with it. */
export async function stopReplicas(replicas: RunningPostern[]): Promise<void> {
  for (const replica of replicas.toReversed()) await replica.stop();
}
