import { type Principal, REDACTED } from "@postern/core";
import type { Json } from "@postern/mcp-wire";
import { Facts, type RuledTool } from "../conditions/facts.js";
import { slipsIn } from "../conditions/slips.js";
import { callerNamesOf } from "./caller-names.js";
import { CompiledRule, checkCondition } from "./compiled-rule.js";
import type { RuleAction, RuleSettings } from "./rule.js";

/** A call that is not made, to try a rule on. */
export interface TrialCall {
  principal: Principal;
  tool: RuledTool;
  arguments: Json;
  at: number;
  /** Undefined if it is not known. */
  tainted: boolean | undefined;
  /** The arguments come from the audit log, which takes secrets out and cuts long values. */
  isRecorded: boolean;
  /** False if the tool is not in the catalogue, so that only its name is known. */
  isToolKnown: boolean;
}

export interface TrialResult {
  /** The rule's action if it would apply. */
  outcome: RuleAction | "none";
  /** Why its condition could not be evaluated. */
  failure: string | null;
  /** Why a real call might get another answer. */
  uncertain: string | null;
}

/** How the audit log marks a value that it has cut short, and the members that it has left out. */
const CUT = "…";

/** The stored text of the arguments that a condition reads. Undefined stands for one that may have been left out. */
function argumentsRead(reads: ReadonlySet<string>, args: Json): (string | undefined)[] {
  if (reads.has("args")) return [args.text];
  const names = [...reads].flatMap((read) => (read.startsWith("args.") ? [read.slice("args.".length)] : []));
  const isWhole = args.isObject && !args.get(CUT);
  return names.map((name) => args.get(name)?.text ?? (isWhole ? "" : undefined));
}

function doubtsAbout(call: TrialCall, reads: ReadonlySet<string>): string[] {
  const texts = call.isRecorded ? argumentsRead(reads, call.arguments) : [];
  return [
    texts.some((text) => text?.includes(REDACTED)) && "the log has redacted an argument that it reads",
    texts.some((text) => text?.includes(CUT) ?? true) && "the log has cut an argument that it reads",
    call.tainted === undefined && reads.has("tainted") && "whether the caller was tainted is not known",
    !call.isToolKnown && reads.has("tool") && "the tool is not in the catalogue",
  ].filter((doubt) => doubt !== false);
}

/** Tries one rule by itself, with the code that real calls take. */
export class Trial {
  readonly #rule: CompiledRule;
  readonly #maxSteps: number;

  constructor(settings: RuleSettings, maxSteps: number) {
    checkCondition(settings.when);
    this.#rule = new CompiledRule({ ...settings, id: "trial", source: "api" });
    this.#maxSteps = maxSteps;
  }

  coversTool(tool: RuledTool): boolean {
    return this.#rule.matchesTool(tool);
  }

  /** What is probably a mistake in its condition, given all the tools that there are. */
  slips(tools: readonly RuledTool[]): string[] {
    return slipsIn(
      this.#rule.rule.when,
      tools.filter((tool) => this.coversTool(tool)),
    );
  }

  /** Whether the rule is for this caller and tool, whatever its condition says. */
  covers({ principal, tool }: Pick<TrialCall, "principal" | "tool">): boolean {
    return callerNamesOf(principal).some(this.#rule.matchesCaller) && this.coversTool(tool);
  }

  run(call: TrialCall): TrialResult {
    if (!this.covers(call)) return { outcome: "none", failure: null, uncertain: null };
    const facts = new Facts(call.principal, call.tool, call.arguments, call.tainted ?? false, new Date(call.at));
    const answer = this.#rule.test(facts, this.#maxSteps);
    return {
      outcome: this.#rule.appliesOn(answer) ? this.#rule.rule.action : "none",
      failure: typeof answer === "string" ? answer : null,
      uncertain: doubtsAbout(call, this.#rule.reads).join("; ") || null,
    };
  }
}
