interface Usage {
  /** Calls and subscriptions that have not ended. */
  active: number;
  endedAt: number;
  /** For each call that the server answered with a question, the time until which its retry is waited for. */
  retriesDueBy: number[];
}

/** Tracks which principals are using a server, or have used it lately. */
export class UsageTracker {
  readonly #byPrincipal = new Map<string, Usage>();

  /** Counts a principal as using the server until the returned function is called. */
  begin(principalId: string): () => void {
    const usage = this.#usageOf(principalId);
    let hasEnded = false;
    usage.active++;
    return () => {
      if (hasEnded) return;
      hasEnded = true;
      usage.active--;
      usage.endedAt = performance.now();
    };
  }

  /** A 2026 server ends a call to ask its question, but may need its process's state when the answer comes. */
  expectRetry(principalId: string, withinMs: number): void {
    this.#usageOf(principalId).retriesDueBy.push(performance.now() + withinMs);
  }

  retryArrived(principalId: string): void {
    this.#byPrincipal.get(principalId)?.retriesDueBy.shift();
  }

  /** The principals that are using the server, or did within the last `ms`. All others are forgotten. */
  usersWithin(ms: number): Set<string> {
    const now = performance.now();
    for (const [id, usage] of this.#byPrincipal) {
      usage.retriesDueBy = usage.retriesDueBy.filter((dueBy) => dueBy > now);
      if (usage.active + usage.retriesDueBy.length === 0 && now - usage.endedAt >= ms) this.#byPrincipal.delete(id);
    }
    return new Set(this.#byPrincipal.keys());
  }

  #usageOf(principalId: string): Usage {
    const usage = this.#byPrincipal.get(principalId) ?? { active: 0, endedAt: 0, retriesDueBy: [] };
    this.#byPrincipal.set(principalId, usage);
    return usage;
  }
}
