import { mayUseAgent, PosternError, type Principal, suggest } from "@postern/core";
import type { AgentConfig } from "./config.js";

/** Looks up the configured agents. An agent that a key may not use is reported to it as not found. */
export class Roster {
  readonly #configured: () => readonly AgentConfig[];

  constructor(configured: () => readonly AgentConfig[]) {
    this.#configured = configured;
  }

  list(principal: Pick<Principal, "agents">): AgentConfig[] {
    return this.#configured().filter(({ name }) => mayUseAgent(principal, name));
  }

  /** Finds an agent by name. With no name, picks "default", or else the first that the principal may use. */
  get(name: string | undefined, principal: Pick<Principal, "agents">): AgentConfig {
    const usable = this.list(principal);
    const agent =
      usable.find((each) => each.name === (name ?? "default")) ?? (name === undefined ? usable[0] : undefined);
    if (agent) return agent;
    const names = usable.map((each) => each.name);
    throw new PosternError("not_found", `There is no agent "${name ?? "default"}".${suggest(name ?? "", names)}`);
  }
}
