import type { AuditEntry, Auditor } from "@postern/core";

const WINDOW_MS = 60_000;
const ROWS_PER_WINDOW = 10;

/** Audits failed sign-ins, which anyone can cause: ten a minute one by one, and the rest as a count. */
export class FailedSignIns {
  readonly #audit: Auditor;
  #count = 0;
  #window: NodeJS.Timeout | undefined;

  constructor(audit: Auditor) {
    this.#audit = audit;
  }

  async record(failure: Pick<AuditEntry, "principal" | "via" | "detail">): Promise<void> {
    this.#window ??= setTimeout(() => void this.flush(), WINDOW_MS).unref();
    if (++this.#count <= ROWS_PER_WINDOW) await this.#write(failure);
  }

  /** Ends the current minute, recording how many were only counted. */
  async flush(): Promise<void> {
    const counted = this.#count - ROWS_PER_WINDOW;
    clearTimeout(this.#window);
    this.#window = undefined;
    this.#count = 0;
    if (counted > 0)
      await this.#write({ principal: undefined, via: "rest", detail: `${counted} more within a minute` });
  }

  async #write(failure: Pick<AuditEntry, "principal" | "via" | "detail">): Promise<void> {
    // The caller is turned away whether or not this can be written, and the log reports its own trouble.
    await this.#audit.record({ category: "auth", name: "sign_in", status: "denied", ...failure }).catch(() => {});
  }
}
