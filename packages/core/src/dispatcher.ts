import { type AuditEntry, type Auditor, REDACTED } from "./auditor.js";
import { PosternError } from "./errors.js";
import { parseInput } from "./input/parse-input.js";
import type { Invocation, Operation } from "./operation.js";
import { hasScope, type Principal } from "./principal.js";

export interface Accounting {
  audit: Auditor;
  /** Throws when a principal is past its rate limit. */
  rates: { take(principal: Principal): void };
}

export interface DispatcherOptions<Services> extends Accounting {
  services: Services;
  /** False when only stored state is open, and no upstream is connected. */
  live: boolean;
}

type Fields = Record<string, unknown>;

export type Dispatch<Services> = (operation: Operation<Services>, input: Fields, call: Invocation) => Promise<unknown>;

/** The one way to run an operation: it checks the scope, parses the input, and audits writes and refusals. */
export function createDispatcher<Services>({
  services,
  audit,
  rates,
  live,
}: DispatcherOptions<Services>): Dispatch<Services> {
  return async (operation, input, call) => {
    const { name } = operation;
    const { principal, via } = call;
    const entry: AuditEntry = { category: "admin", name, principal, via, status: "unknown" };

    try {
      if (!operation.auditsItself) rates.take(principal);
    } catch (thrown) {
      await audit.recordRefusal({ ...entry, status: "denied", detail: PosternError.from(thrown).message });
      throw thrown;
    }
    const scope = beyondScope(operation, input) ? "admin" : operation.scope;
    if (scope === "admin" ? !hasScope(principal, scope) : !isAllowed(operation, principal)) {
      const detail = `${name} needs the scope "${scope}", which "${principal.name}" lacks.`;
      await audit.record({ ...entry, status: "denied", detail });
      throw new PosternError("forbidden", detail);
    }
    if (operation.live && !live) {
      throw new PosternError("unavailable", "This needs a running gateway. Start one with: postern serve");
    }
    const parsed = parseInput(operation.input, input, `Invalid input for ${name}`);
    if (operation.http.method === "GET" || operation.auditsItself) {
      const output = await operation.handler(parsed, services, call);
      // A read can taint the caller. Wait until that is stored: their next call may reach another replica.
      await audit.attachedWritesCommitted;
      return output;
    }

    const started = performance.now();
    if (typeof input.agent === "string") entry.agent = input.agent.slice(0, 64);
    entry.arguments = recordable(operation, input);
    const opened = await audit.open(entry);
    try {
      const output = await operation.handler(parsed, services, call);
      entry.status = "ok";
      return output;
    } catch (thrown) {
      const { code, message } = PosternError.from(thrown);
      entry.status = code === "cancelled" ? "cancelled" : "error";
      entry.detail = message;
      throw thrown;
    } finally {
      await audit.record({ ...entry, durationMs: performance.now() - started }, opened);
    }
  };
}

export function isAllowed({ scope, orScope }: Operation, principal: Principal): boolean {
  return hasScope(principal, scope) || hasScope(principal, orScope ?? scope);
}

function beyondScope({ scopeCovers }: Operation, input: Fields): boolean {
  return scopeCovers !== undefined && Object.keys(input).some((field) => !scopeCovers.includes(field));
}

function recordable({ writeOnly = [] }: Operation, input: Fields): string {
  const fields = Object.entries(input).map(([field, value]) => [field, writeOnly.includes(field) ? REDACTED : value]);
  return JSON.stringify(Object.fromEntries(fields));
}
