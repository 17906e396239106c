import { hasScope, type Logger, PosternError, type Principal, Serial } from "@postern/core";
import type { Judging } from "./judging.js";
import type { Run, RunRequest } from "./runs.js";
import { Sampling, type SamplingOptions } from "./sampling.js";

export interface RunnerOptions extends SamplingOptions {
  judging: Judging;
  logger: Logger;
  /** Throws while nothing may run. */
  checkOpen(): void;
}

const SHUTDOWN = new PosternError("cancelled", "The gateway is shutting down.");

/** Moves runs from one status to the next. Only a run's owner, or an administrator, may. */
export class Runner {
  readonly #options: RunnerOptions;
  readonly #active = new Map<number, { sampling: Sampling; ended: Promise<void> }>();
  readonly #changes = new Serial();
  #closed = false;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  /** Goes on with the runs that were sampling when the gateway stopped. */
  async start(): Promise<void> {
    for (const run of await this.#options.runs.list({}, ["running"])) this.#sample(run);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#active.keys()].map((id) => this.#halt(id, SHUTDOWN)));
  }

  stopAll(reason: PosternError): void {
    for (const { sampling } of this.#active.values()) sampling.stop(reason);
  }

  async begin(request: RunRequest, owner: Principal): Promise<Run> {
    this.#options.checkOpen();
    const run = await this.#options.runs.create(request, owner);
    this.#sample(run);
    return run;
  }

  stop(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["running"], () => this.#stop(id, principal));
  }

  resume(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped"], async (run) => {
      this.#options.checkOpen();
      await this.#options.runs.update(id, { status: "running", note: null });
      this.#sample(run);
    });
  }

  /** Seals the verdicts as they are. */
  closeJudging(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped", "judging"], () =>
      this.#options.runs.update(id, { status: "closed" }),
    );
  }

  delete(id: number, principal: Principal): Promise<void> {
    return this.#change(id, principal, ["stopped", "judging", "closed"], () => this.#options.runs.erase(id));
  }

  #change(id: number, principal: Principal, from: Run["status"][], change: (run: Run) => Promise<void>): Promise<void> {
    return this.#changes.run(async () => {
      const run = await this.#options.runs.get(id, principal);
      if (run.owner_id !== principal.id && !hasScope(principal, "admin"))
        throw new PosternError("forbidden", `Run ${id} belongs to "${run.owner}".`);
      if (!from.includes(run.status))
        throw new PosternError(
          "conflict",
          `Run ${id} is ${run.status}, and this needs one that is ${from.join(" or ")}.`,
        );
      await change(run);
    });
  }

  /** With the gateway stopped nothing is sampling, and there is only the status to change. */
  #stop(id: number, { name }: Principal): Promise<void> {
    const note = `Stopped by ${name}.`;
    return (
      this.#halt(id, new PosternError("cancelled", note)) ?? this.#options.runs.update(id, { status: "stopped", note })
    );
  }

  #halt(id: number, reason: PosternError): Promise<void> | undefined {
    const active = this.#active.get(id);
    active?.sampling.stop(reason);
    return active?.ended;
  }

  #sample(run: Run): void {
    if (this.#closed) return;
    const { runs, judging, logger } = this.#options;
    const sampling = new Sampling(this.#options, run);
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
      .finally(() => this.#active.get(run.id)?.sampling === sampling && this.#active.delete(run.id));
    this.#active.set(run.id, { sampling, ended });
  }
}
