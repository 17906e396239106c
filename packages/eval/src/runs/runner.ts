import { hasScope, type Logger, PosternError, type Principal } from "@postern/core";
import type { Store } from "@postern/store";
import type { Judging } from "../judging/judging.js";
import type { Run, RunRequest } from "./runs.js";
import { Sampling, type SamplingOptions } from "./sampling.js";

export interface RunnerOptions extends SamplingOptions {
  store: Store;
  judging: Judging;
  logger: Logger;
  /** Throws during an emergency stop. */
  checkOpen(): void;
}

const SHUTDOWN = new PosternError("cancelled", "The gateway is shutting down.");
const RUNS_LOCK = "eval runs";
const STOP = "stop eval run";
const RUNS_HANDED_OVER = "eval runs left";

/** Held by the one replica that is sampling a run. */
const lockOf = (id: number): string => `eval run ${id}`;

/** Starts, stops, resumes, closes and deletes runs. Only a run's owner or an administrator may change it. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #active = new Map<number, { sampling: Sampling; ended: Promise<void> }>();
  #closed = false;

  constructor(options: RunnerOptions) {
    this.#options = options;
    options.store.peers?.on<[number, string]>(STOP, ([id, note]) =>
      this.#halt(id, new PosternError("cancelled", note)),
    );
  }

  /** Resumes the runs whose gateway stopped while sampling: now, and whenever a replica is lost. */
  async start(): Promise<void> {
    const { store, runs } = this.#options;
    const takeOver = (): Promise<void> =>
      store.locks.with(RUNS_LOCK, async () => {
        for (const { id } of await runs.list({}, ["running"])) await this.#sample(id);
      });
    await takeOver();
    store.onReplicaLost(takeOver);
    store.peers?.on(RUNS_HANDED_OVER, async () => {
      await store.catchUp();
      await takeOver();
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    const handedOver = [...this.#active.keys()];
    await Promise.all(handedOver.map((id) => this.#halt(id, SHUTDOWN)));
    // If this message is lost, the other replicas take over once they notice that this one has gone.
    if (handedOver.length > 0) await this.#options.store.peers?.tell(RUNS_HANDED_OVER, null).catch(() => {});
  }

  stopAll(reason: PosternError): void {
    for (const { sampling } of this.#active.values()) sampling.stop(reason);
  }

  async begin(request: RunRequest, owner: Principal): Promise<Run> {
    this.#options.checkOpen();
    const run = await this.#options.runs.create(request, owner);
    await this.#options.store.locks.with(RUNS_LOCK, () => this.#sample(run.id));
    return run;
  }

  /** Resolves once this process has stopped sampling the run, and has stored its status. */
  async waitUntilSampled(id: number): Promise<void> {
    await this.#active.get(id)?.ended;
  }

  stop(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["running"], () => this.#stop(id, principal));
  }

  resume(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped"], async () => {
      this.#options.checkOpen();
      await this.#options.runs.update(id, { status: "running", note: null });
      // Wait for the previous sampler, which stores the status before it releases the lock.
      await this.#options.store.locks.with(lockOf(id), () => {});
      await this.#sample(id);
    });
  }

  /** Ends the judging: no more verdicts are accepted. */
  closeJudging(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped", "judging"], () =>
      this.#options.runs.update(id, { status: "closed" }),
    );
  }

  delete(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped", "judging", "closed"], () => this.#options.runs.erase(id));
  }

  #change(id: number, principal: Principal, from: Run["status"][], change: () => Promise<void>): Promise<void> {
    return this.#options.store.locks.with(RUNS_LOCK, async () => {
      const run = await this.#options.runs.get(id, principal);
      if (run.owner_id !== principal.id && !hasScope(principal, "admin"))
        throw new PosternError("forbidden", `Run ${id} belongs to "${run.owner}".`);
      if (!from.includes(run.status))
        throw new PosternError(
          "conflict",
          `Run ${id} is ${run.status}, and this needs one that is ${from.join(" or ")}.`,
        );
      await change();
    });
  }

  /** Stops sampling on whichever replica has the run. If none has, only the status changes. */
  async #stop(id: number, { name }: Principal): Promise<void> {
    const { store, runs } = this.#options;
    const note = `Stopped by ${name}.`;
    await Promise.all([this.#halt(id, new PosternError("cancelled", note)), store.peers?.askAll(STOP, [id, note])]);
    if ((await runs.get(id, {})).status === "running") await runs.update(id, { status: "stopped", note });
  }

  #halt(id: number, reason: PosternError): Promise<void> | undefined {
    const active = this.#active.get(id);
    active?.sampling.stop(reason);
    return active?.ended;
  }

  /** Starts sampling a run, unless this or another replica is already sampling it. */
  async #sample(id: number): Promise<void> {
    const { store, runs, judging, logger } = this.#options;
    const lock = await store.locks.tryTake(lockOf(id));
    if (!lock) return;
    const run = await runs.get(id, {}).catch((error) => lock.release().then(() => Promise.reject(error)));
    if (this.#closed || run.status !== "running") return lock.release();
    const sampling = new Sampling(this.#options, run);
    // If the lock is lost, stop sampling but leave the status "running", so that the next holder resumes the run.
    lock.lost.onCancel(() => sampling.stop(SHUTDOWN));
    const ended = sampling
      .run()
      .then(
        async (ending) => {
          await runs.update(run.id, {
            status: "judging",
            note: ending === "capped" ? "It reached its spend cap." : null,
          });
          await judging.closeIfDone(run.id);
        },
        (reason) =>
          reason === SHUTDOWN
            ? undefined
            : runs.update(run.id, { status: "stopped", note: PosternError.from(reason).message }),
      )
      .catch((err: unknown) => logger.error({ err, run: run.id }, "An eval run's status can't be stored"))
      .finally(lock.release)
      .finally(() => this.#active.get(run.id)?.sampling === sampling && this.#active.delete(run.id));
    this.#active.set(run.id, { sampling, ended });
  }
}
