import { setTimeout as sleep } from "node:timers/promises";
import { Cancellation } from "@postern/core";

export interface Lock {
  /** Fires if the database takes the lock away, after which another replica may have it. */
  readonly lost: Cancellation;
  /** Never rejects. */
  release(): Promise<void>;
}

const MAX_PAUSE_MS = 200;

const takeWithoutReplicas = async (): Promise<Lock> => ({ lost: new Cancellation(), release: async () => {} });

/** Named locks, each with one holder among all replicas. Within a process, waiters are served in order. */
export class Locks {
  readonly #tryAmongReplicas: (name: string) => Promise<Lock | undefined>;
  /** For each lock that this process holds or is taking, the queue of its other local waiters. */
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(tryAmongReplicas: (name: string) => Promise<Lock | undefined> = takeWithoutReplicas) {
    this.#tryAmongReplicas = tryAmongReplicas;
  }

  /** Takes the lock without waiting. Undefined if the lock is already held. */
  async tryTake(name: string): Promise<Lock | undefined> {
    if (this.#waiting.has(name)) return undefined;
    this.#waiting.set(name, []);
    return this.#finish(name, this.#tryAmongReplicas(name));
  }

  /** Runs `work` under a lock, once it is free. `cancellation` ends a wait for another replica. */
  async with<Result>(
    name: string,
    work: (lost: Cancellation) => Result | Promise<Result>,
    cancellation?: Cancellation,
  ): Promise<Result> {
    const ahead = this.#waiting.get(name);
    if (ahead) await new Promise<void>((resolve) => ahead.push(resolve));
    else this.#waiting.set(name, []);
    const lock = (await this.#finish(name, this.#poll(name, cancellation))) as Lock;
    try {
      return await work(lock.lost);
    } finally {
      await lock.release();
    }
  }

  /** Polls, because a blocking wait in the database would take a connection for each waiter. */
  async #poll(name: string, cancellation: Cancellation | undefined): Promise<Lock> {
    for (let pause = 2; ; pause = Math.min(pause * 1.2, MAX_PAUSE_MS)) {
      const lock = await this.#tryAmongReplicas(name);
      if (lock) return lock;
      await sleep(pause * (0.5 + Math.random()));
      if (cancellation?.reason) throw cancellation.reason;
    }
  }

  async #finish(name: string, taking: Promise<Lock | undefined>): Promise<Lock | undefined> {
    let lock: Lock | undefined;
    try {
      lock = await taking;
    } finally {
      if (!lock) this.#wakeNextWaiter(name);
    }
    const taken = lock;
    let released: Promise<void> | undefined;
    return (
      taken && {
        lost: taken.lost,
        release: () => (released ??= taken.release().then(() => this.#wakeNextWaiter(name))),
      }
    );
  }

  #wakeNextWaiter(name: string): void {
    const next = this.#waiting.get(name)?.shift();
    if (next) next();
    else this.#waiting.delete(name);
  }
}
