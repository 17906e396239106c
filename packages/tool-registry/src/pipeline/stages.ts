import { listed, onlyReads } from "@postern/core";
import {
  askToConnect,
  DefinitionChanged,
  isInputRequired,
  LoginRequired,
  type Reply,
  withMeta,
} from "@postern/mcp-wire";
import { unknown } from "../catalogue/resolve.js";
import { isTool, type Tool } from "../catalogue/tool.js";
import type { Call, Stage, StageOptions } from "./call.js";
import type { CallsInFlight } from "./calls-in-flight.js";
import type { MarkerGuard } from "./marker-guard.js";
import { TimedCaller } from "./timed-caller.js";

export function rateLimit({ rates }: StageOptions): Stage {
  return ({ caller, script }) => (script?.wasCounted ? undefined : rates.take(caller.principal));
}

/** A callable is resolved in the caller's own view, so one that is forbidden is simply not found. */
export const authorise: Stage = ({ resolution: { callable, subject, view } }) => {
  if (!callable) throw unknown(subject, view);
};

/** Refuses during an emergency stop or past the limits on calls in flight. From here on the call can be cancelled. */
export function admit({ policy, tracer }: StageOptions, inFlight: CallsInFlight): Stage {
  return (call) => {
    const { params, caller } = call;
    call.span = tracer?.start(call.entry, {
      method: call.subject.method,
      id: caller.requestId,
      protocolVersion: caller.protocolVersion,
      context: Object(params.get("_meta")?.value),
    });
    policy.checkOpen();
    // It may have been cancelled while it waited for its server, and nobody should then be asked to approve it.
    if (call.cancellation.reason) throw call.cancellation.reason;
    inFlight.enter(call, Math.max(params.weight, call.arguments.weight));
  };
}

/** Sets an override's fixed arguments. It follows the before hooks, so that none of them can change one. */
export const fixArguments: Stage = (call) => {
  const { fixed } = call.callable as Partial<Tool>;
  if (!fixed) return;
  const overruled = fixed.overruledIn(call.arguments);
  if (overruled.length > 0) call.note(`Ignored, as an override fixes it: ${listed(overruled)}`);
  call.arguments = fixed.applyTo(call.arguments);
};

/** Checks the arguments against the schema, and for a redaction marker that would be written back. */
export function validate(markers: MarkerGuard): Stage {
  const accept = (call: Call, validated: unknown): Promise<void> | undefined => {
    call.validated = validated;
    return isTool(call.callable) ? markers.check(call.callable, call.arguments) : undefined;
  };
  return (call) => {
    const validated = call.callable.validate?.(call.arguments, call.caller.principal);
    return validated instanceof Promise ? validated.then((value) => accept(call, value)) : accept(call, validated);
  };
}

/** Applies the rules, and waits for approval where that is needed. */
export function approve({ policy }: StageOptions): Stage {
  return (call) => {
    const { callable, params, caller, resolution } = call;
    if (!isTool(callable)) return undefined;
    call.policyCall = {
      tool: callable,
      calledAs: call.subject.name,
      params,
      caller,
      current: resolution.resolveAgain as () => Tool | undefined,
    };
    const admitted = policy.admit(call.policyCall);
    if (typeof admitted === "string") return call.note(admitted);
    return admitted?.then((note) => {
      if (note) call.note(note);
      // The policy has checked that this is still the same tool, but its server may have been restarted meanwhile.
      call.callable = resolution.resolveAgain() ?? callable;
    });
  };
}

/** Writes the audit row first, so a crash leaves "unknown". Reads skip this unless audit writes are failing. */
export function openAuditRow({ audit }: StageOptions): Stage {
  return (call) => {
    if (call.auditId !== undefined || (onlyReads(call.callable.effects) && !audit.failing)) return undefined;
    call.entry.detail = call.notes;
    return audit.open(call.entry).then((id) => (call.auditId = id));
  };
}

/** Lets a script store its intent to write, so that the write is never sent twice. */
export const recordIntent: Stage = ({ script, callable }) => script?.beforeSend(callable);

/** Looks a call up again after its server has changed. If its tool is served differently, it passes `checks` again. */
async function judgeAgain(call: Call, checks: readonly Stage[]): Promise<void> {
  const { resolution, callable: before } = call;
  const now = resolution.resolveAgain();
  call.timed = undefined;
  if (!now) throw unknown(call.subject, resolution.viewAgain?.());
  call.callable = now;
  if (isTool(now) && isTool(before) && now.definition.text === before.definition.text) return;
  for (const check of checks) await check(call);
}

/**
 * Runs the callable under its deadline. If the tool needs a login, the caller is asked to connect an account. A server
 * that starts for the call may turn out to have changed: the call is then judged by what it lists now.
 */
export function invoke({ limits, policy }: StageOptions, checks: readonly Stage[]): Stage {
  const run = async (call: Call, mayJudgeAgain = true): Promise<void> => {
    const { callable, caller, params, span, validated } = call;
    if (caller.cancellation.reason) throw caller.cancellation.reason;
    const timed = new TimedCaller(caller, callable, () => call.secrets, limits, policy);
    const sent = span ? withMeta(params, { tracestate: undefined, ...span.outgoing }) : params;
    call.timed = timed;
    if (callable.runsScripts) timed.stop();
    try {
      call.reply = await callable.invoke(sent, timed, validated, call);
    } catch (thrown) {
      if (thrown instanceof DefinitionChanged && mayJudgeAgain) {
        timed.stop();
        await judgeAgain(call, checks);
        return await run(call, false);
      }
      if (!(thrown instanceof LoginRequired)) throw thrown;
      const retry = (): Promise<Reply> => callable.invoke(sent, timed, validated, call);
      call.reply = await askToConnect(thrown, params, timed, retry);
    } finally {
      timed.stop();
    }
  };
  return run;
}

/** Stores a result that is over the caller's limit. It comes last, so that what is stored is what would have been sent. */
export function limitResult({ resultLimiter }: StageOptions): Stage {
  return (call) => {
    const { callable: tool, caller, reply, resolution, untrustedSource } = call;
    const limit = resolution.view.filter.resultLimit;
    if (limit === undefined || !isTool(tool) || tool === resolution.view.reader) return undefined;
    // What a script gets does not reach a model.
    if (call.script || (caller.era === "modern" && isInputRequired(reply))) return undefined;
    // Telemetry has the size that the tool gave, by which an operator chooses a limit.
    call.entry.resultBytes = reply.result?.byteLength;
    return resultLimiter()
      ?.shorten(reply, { tool, caller, limit, untrustedSource, note: (text) => call.note(text) })
      ?.then((shorter) => (call.reply = shorter));
  };
}
