import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { messageOf } from "@postern/core";
import { isCorruption, tryLock } from "@postern/store";
import { compose } from "./compose.js";
import { lostDatabase, noteIfNew } from "./home-state.js";
import type { Services, ServicesOptions } from "./services.js";

/** Opens a home's stored state, and connects to nothing. Undefined if another process has the home. */
export async function openServices(options: ServicesOptions): Promise<Services | undefined> {
  const { home } = options;
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  // A folder that holds other things too is not ours to close off; our own files are private in any case.
  if (readdirSync(home.root).every((name) => name.startsWith("postern."))) chmodSync(home.root, 0o700);
  noteIfNew(home);
  const unlock = tryLock(home.lock);
  if (!unlock) return undefined;

  const closers: (() => unknown)[] = [unlock];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) {
      await Promise.resolve(closer()).catch((err: unknown) => options.logger.error({ err }, "A part failed to close"));
    }
  };
  try {
    return await compose(options, (closer) => closers.push(closer), close);
  } catch (error) {
    await close();
    const cause = [error, Object(error).cause].find(isCorruption);
    throw cause ? lostDatabase(home, `The database ${home.database} is damaged: ${messageOf(cause)}`) : error;
  }
}
