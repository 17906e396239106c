import { PosternError, toolMatcher } from "@postern/core";
import type { Tool } from "../catalogue/tool.js";
import { appVersion } from "./define-tool.js";
import type { ToolSource } from "./tool-source.js";

/** The host's own tools, and `app_version`. A disabled tool keeps its name, so no other tool gets its grants. */
export class InProcessSource implements ToolSource {
  readonly name = "the in-process tools";
  readonly #all: readonly Tool[];
  #tools: readonly Tool[];
  #announce = (): void => {};

  constructor(tools: readonly Tool[]) {
    this.#tools = this.#all = [appVersion, ...tools];
    const twice = this.#all.find((tool, at) => this.#all.findIndex(({ name }) => name === tool.name) !== at);
    if (twice) throw new PosternError("conflict", `Two in-process tools are named "${twice.name}".`);
  }

  open(announce: () => void): void {
    this.#announce = announce;
  }

  tools(): readonly Tool[] {
    return this.#tools;
  }

  /** Disables the tools that match these patterns, and enables the others. */
  disable(patterns: readonly string[]): void {
    const isDisabled = toolMatcher(patterns, "restrict");
    this.#tools = this.#all.map((tool) => (isDisabled(tool) ? { ...tool, enabled: false } : tool));
    this.#announce();
  }
}
