import type { Accounting, AuditEntry, Cancellation, Logger, Principal, Span, Tracer } from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  type Json,
  type JsonObject,
  type Reply,
  redactArguments,
  Scrubber,
  type Secrets,
} from "@postern/mcp-wire";
import type { Resolution, Subject } from "../catalogue/resolve.js";
import type { Callable, CallReport, Tool } from "../catalogue/tool.js";
import type { Limits } from "../limits.js";
import type { CallPolicy, PolicyCall } from "./call-policy.js";
import type { Middleware } from "./middleware.js";
import type { ResultLimiter } from "./result-limiter.js";
import { type ScriptLink, scriptOf } from "./script-link.js";
import type { TimedCaller } from "./timed-caller.js";

/** Of a long string or array in the arguments. It is more than the audit log reads, however the text is escaped. */
const RECORDED_BYTES = 40_000;

/** The dependencies of the pipeline's stages. */
export interface StageOptions extends Accounting {
  policy: CallPolicy;
  limits: Limits;
  logger: Logger;
  tracer?: Tracer | undefined;
  resultLimiter(): ResultLimiter | undefined;
  /** Every secret that is known now: the same object until the catalogue changes. */
  knownSecrets(): Secrets;
}

/** One step of the pipeline. It throws or rejects to end the call, and returns nothing unless it has to wait. */
export type Stage = (call: Call) => unknown;

/** One request on its way through the pipeline. */
export class Call implements CallReport {
  readonly resolution: Resolution;
  readonly subject: Subject;
  readonly caller: Caller;
  /** Set if a script makes the call. */
  readonly script: ScriptLink | undefined;
  readonly entry: AuditEntry;
  /** What the request names. Undefined only in a call that `rateLimit` or `authorise` refuses. */
  callable: Callable;
  /** The params that will be validated, approved and forwarded. */
  params: Json<JsonObject>;
  /** The middleware that applies to it. */
  middleware: readonly Middleware[] | undefined;
  /** What validation gave, for the callable's `invoke`. */
  validated: unknown;
  /** Set for a tool, once it has been put to the policy. */
  policyCall: PolicyCall | undefined;
  /** Set once the callable has been invoked. */
  timed: TimedCaller | undefined;
  /** Set from `invoke` on. */
  reply!: Reply;
  /** The id of its audit row, if that was written before the call. */
  auditId: number | undefined;
  span: Span | undefined;
  /** For the audit row: who approved it, and what became of its reply. */
  notes: string | undefined;
  untrustedSource: string | undefined;
  onAnswered: CallReport["onAnswered"];
  readonly #options: StageOptions;
  /** What `knownSecrets` last gave, and the union of all that it has given during this call. */
  #lastKnown: Secrets;
  #everKnown: Secrets;

  constructor(resolution: Resolution, params: Json<JsonObject>, caller: Caller, options: StageOptions) {
    const { subject, callable, view } = resolution;
    this.#options = options;
    this.#lastKnown = this.#everKnown = options.knownSecrets();
    this.resolution = resolution;
    this.subject = subject;
    this.callable = callable as Callable;
    this.params = params;
    this.caller = caller;
    this.script = scriptOf(caller);
    if (this.script) this.notes = `In the script ${this.script.id}`;
    // A refused call has no callable, and its row follows a rename too.
    const tool =
      subject.category === "tool_call"
        ? ((callable as Tool | undefined) ?? view.catalogue.renamedTool(subject.name))
        : undefined;
    if (tool?.aliases?.includes(subject.name)) this.note(`Called as ${subject.name}`);
    this.entry = {
      category: subject.category,
      // A tool's own name, so that one filter finds its calls from before and after a rename.
      name: tool?.names[0] ?? view.catalogue.secrets.all.text(subject.name),
      server: callable?.server,
      principal: caller.principal,
      via: caller.via,
      status: "unknown",
      arguments: this.#recordableArguments(),
    };
  }

  get principal(): Principal {
    return this.caller.principal;
  }

  get cancellation(): Cancellation {
    return this.caller.cancellation;
  }

  get started(): boolean {
    return this.timed !== undefined;
  }

  get arguments(): Json<JsonObject> {
    return this.params.get<JsonObject>("arguments") ?? EMPTY_OBJECT;
  }

  set arguments(args: Json<JsonObject>) {
    this.params = this.params.with({ arguments: args });
    this.entry.arguments = this.#recordableArguments();
  }

  /** The secrets to scrub from this call's output. A callable that declares none could hold any known secret. */
  get secrets(): Secrets {
    const own = this.callable?.secrets;
    return own?.seenBy?.(this.caller.principal) ?? own ?? this.#allSecrets();
  }

  note(text: string): void {
    this.notes = this.notes ? `${this.notes}; ${text}` : text;
  }

  /** A source may rotate a secret during the call, and the reply may hold either the old one or the new. */
  #allSecrets(): Secrets {
    const known = this.#options.knownSecrets();
    if (known !== this.#lastKnown) {
      const all = new Scrubber([...this.#everKnown.all.secrets, ...known.all.secrets]);
      this.#everKnown = { all, credentials: all };
      this.#lastKnown = known;
    }
    return this.#everKnown;
  }

  #recordableArguments(): string {
    const { secrets, writeOnly, fixed }: Partial<Tool> = this.resolution.callable ?? {};
    let args = fixed ? fixed.conceal(this.arguments) : this.arguments;
    if (writeOnly) args = redactArguments(args, writeOnly);
    // The catalogue does not know the tokens of people's accounts.
    if (secrets?.seenBy) args = secrets.credentials.json(args);
    return this.resolution.view.catalogue.secrets.all.json(args).abridged(RECORDED_BYTES);
  }
}
