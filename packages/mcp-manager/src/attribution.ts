import { InFlightSet, PosternError } from "@postern/core";
import type { Caller } from "@postern/mcp-wire";

/** A caller's request, while it is at the server. */
export interface Call {
  readonly caller: Caller;
  /** The tool, prompt or resource. */
  readonly subject: unknown;
  /** Questions put to its client and not yet answered. */
  asking: number;
  /** Why a question could not be put to its client. */
  refusal?: PosternError;
}

/** A server may run on for a moment after a call is cancelled, and never says when it has stopped. */
const AFTERMATH_MS = 5000;

/** Works out whose call an unlabelled log or question belongs to. It may answer "nobody", but never another key. */
export class Attribution {
  readonly #calls = new InFlightSet<Call>();
  readonly #abandonedAt = new Map<string, number>();
  /** The one principal that has ever used the connection; null once there have been two. */
  #onlyUser: string | null | undefined;

  get onlyUser(): string | undefined {
    return this.#onlyUser ?? undefined;
  }

  begin(call: Call): void {
    const { id } = call.caller.principal;
    this.#onlyUser = this.#onlyUser === undefined || this.#onlyUser === id ? id : null;
    this.#calls.add(call);
  }

  end(call: Call, abandoned: boolean): void {
    this.#calls.delete(call);
    if (abandoned) this.#abandonedAt.set(call.caller.principal.id, performance.now());
  }

  /** The call that the server most likely means, or why there is none. */
  owner(): Call | PosternError {
    const calls = [...this.#calls];
    const newest = calls.at(-1);
    if (!newest)
      return new PosternError("unavailable", "Postern puts a question to a client only during that client's call.");
    const active = new Set(calls.map(({ caller }) => caller.principal.id));
    for (const [id, at] of this.#abandonedAt) {
      if (performance.now() - at < AFTERMATH_MS) active.add(id);
      else this.#abandonedAt.delete(id);
    }
    if (active.size > 1) {
      const remedy = 'Set isolation = "key" on this server to give each key a connection of its own.';
      return new PosternError(
        "conflict",
        `Several keys have calls in flight, so Postern can't tell whom to ask. ${remedy}`,
      );
    }
    // Among one key's calls: a tool tends to ask soon after it starts, and calls of one tool ask in order.
    const free = calls.filter(({ asking }) => asking === 0);
    return free.find(({ subject }) => subject === free.at(-1)?.subject) ?? newest;
  }
}
