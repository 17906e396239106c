import { type Cancellation, Deadline, formatDuration, PosternError, type Principal, type Via } from "@postern/core";
import type { Caller, ClientSession, Era, Json, JsonObject, LogLevel, Reply, Secrets } from "@postern/mcp-wire";
import type { Callable } from "../catalogue/tool.js";
import type { Limits } from "../limits.js";
import type { CallPolicy } from "./call-policy.js";

/** How long a call may be silent after its client disconnects, which in the 2025 era does not cancel it. */
const DISCONNECTED_IDLE_MS = 60_000;

/**
 * Wraps a caller for one call: it enforces the deadlines, and scrubs notifications and questions. Progress, and waiting
 * for the client's answer, do not count as idleness.
 */
export class TimedCaller implements Caller {
  readonly principal: Principal;
  readonly via: Via;
  readonly era: Era;
  readonly session: ClientSession | undefined;
  readonly sequence: Caller["sequence"];
  readonly capabilities: Json<JsonObject>;
  readonly logLevel: LogLevel | undefined;
  readonly cancellation: Cancellation;
  readonly #caller: Caller;
  readonly #callable: Callable;
  readonly #limits: Limits;
  readonly #policy: CallPolicy;
  readonly #secrets: () => Secrets;
  readonly #startedAt = performance.now();
  #activeAt = this.#startedAt;
  #asking = 0;
  #timer: Deadline;

  constructor(caller: Caller, callable: Callable, secrets: () => Secrets, limits: Limits, policy: CallPolicy) {
    this.#policy = policy;
    this.principal = caller.principal;
    this.via = caller.via;
    this.era = caller.era;
    this.session = caller.session;
    this.sequence = caller.sequence;
    this.capabilities = caller.capabilities;
    this.logLevel = caller.logLevel;
    this.cancellation = caller.cancellation;
    this.#caller = caller;
    this.#callable = callable;
    this.#limits = limits;
    this.#secrets = secrets;
    const idleMs = limits.call_idle_timeout ?? DISCONNECTED_IDLE_MS;
    this.#timer = this.#checkIn(callable.timeoutMs ?? Math.min(idleMs, limits.call_timeout));
  }

  get gone(): boolean | undefined {
    return this.#caller.gone;
  }

  notify(method: string, params: Json<JsonObject>): void {
    const isProgress = method === "notifications/progress";
    if (isProgress) this.#activeAt = performance.now();
    const secrets = isProgress ? this.#secrets().credentials : this.#secrets().all;
    if (!isProgress || params.get("message")) this.#policy.received(this.#caller, this.#callable);
    this.#caller.notify(method, secrets.json(params));
  }

  async ask(method: string, params: Json<JsonObject>, withdrawn: Cancellation): Promise<Reply> {
    this.#asking++;
    this.#policy.received(this.#caller, this.#callable);
    try {
      return await this.#caller.ask(method, this.#secrets().credentials.json(params), withdrawn);
    } finally {
      this.#asking--;
      this.#activeAt = performance.now();
    }
  }

  stop(): void {
    this.#timer.clear();
  }

  #checkIn(ms: number): Deadline {
    return new Deadline(ms, () => this.#check());
  }

  #check(): void {
    const now = performance.now();
    const { call_idle_timeout, call_timeout } = this.#limits;
    const { timeoutMs } = this.#callable;
    const left = this.#startedAt + (timeoutMs ?? call_timeout) - now;
    if (left <= 0) {
      const own = this.#callable.server ? "the timeout of its override" : "timeout_seconds";
      const limit = timeoutMs ? own : "limits.call_timeout";
      return this.#expire(`it ran longer than ${formatDuration(timeoutMs ?? call_timeout)} (${limit})`);
    }
    const mayIdle = timeoutMs || this.#asking > 0 || (!call_idle_timeout && !this.#caller.gone);
    const idleLeft = (mayIdle ? now : this.#activeAt) + (call_idle_timeout ?? DISCONNECTED_IDLE_MS) - now;
    if (idleLeft > 0) this.#timer = this.#checkIn(Math.ceil(Math.min(left, idleLeft)));
    else if (!call_idle_timeout) this.#expire("its client had left, and it was reporting no progress");
    else this.#expire(`it reported no progress for ${formatDuration(call_idle_timeout)} (limits.call_idle_timeout)`);
  }

  #expire(why: string): void {
    const message = `${this.#callable.name} timed out: ${why}. It may have had an effect.`;
    this.cancellation.cancel(new PosternError("timeout", message));
  }
}
