import type { Logger } from "@postern/core";
import type { Locks } from "@postern/store";
import type { ApprovalQueue } from "./queue.js";

const lockOf = (fingerprint: string): string => `held ${fingerprint}`;

/**
 * Cancels an agent's approval when its call stops waiting: unlike a client, an ended turn never comes back to use it.
 * The call holds a lock while it waits, so an approval whose lock is free was left by a crash.
 */
export class AgentHolds {
  readonly #queue: ApprovalQueue;
  readonly #locks: Locks;
  readonly #logger: Logger;

  constructor(queue: ApprovalQueue, locks: Locks, logger: Logger) {
    this.#queue = queue;
    this.#locks = locks;
    this.#logger = logger;
  }

  during<Result>(fingerprint: string, wait: () => Promise<Result>): Promise<Result> {
    return this.#locks.with(lockOf(fingerprint), async () => {
      await this.#queue.withdraw(fingerprint);
      try {
        return await wait();
      } finally {
        await this.#withdraw(fingerprint);
      }
    });
  }

  async withdrawOrphans(): Promise<void> {
    for (const fingerprint of this.#queue.agentFingerprints()) {
      const lock = await this.#locks.tryTake(lockOf(fingerprint));
      if (lock) await this.#withdraw(fingerprint).finally(lock.release);
    }
  }

  #withdraw(fingerprint: string): Promise<void> {
    return this.#queue
      .withdraw(fingerprint)
      .catch((err: unknown) => this.#logger.warn({ err }, "An ended turn's approval could not be cancelled"));
  }
}
