// What a valid condition probably does not mean.
import type { ASTNode } from "@marcbachmann/cel-js";
import { EFFECTS, suggest, TRUST_LEVELS } from "@postern/core";
import { DeclaredMembers } from "@postern/tool-registry";
import { Condition } from "./condition.js";
import type { RuledTool } from "./facts.js";
import { parseCondition } from "./parse.js";

const TEXT_TESTS = ["contains", "startsWith", "endsWith"];
const WORDS: Record<string, readonly string[]> = { "tool.effects": EFFECTS, "tool.trust": TRUST_LEVELS };

function childrenOf({ args }: ASTNode): ASTNode[] {
  return ([args] as unknown[]).flat(3).filter((each): each is ASTNode => "op" in Object(each));
}

/** The strings that a node writes out, by itself or as a list. */
function literalsOf(node: ASTNode): string[] {
  if (node.op === "list") return node.args.flatMap(literalsOf);
  return node.op === "value" && typeof node.args === "string" ? [node.args] : [];
}

/** What a node stands for, such as "tool.effects" or "host()". A loop's variable stands for what it ranges over. */
function subjectOf(node: ASTNode, loops: ReadonlyMap<string, string>): string {
  if (node.op === "id") return loops.get(node.args) ?? node.args;
  if (node.op === ".") return `${subjectOf(node.args[0], loops)}.${node.args[1]}`;
  return node.op === "call" ? `${node.args[0]}()` : "";
}

function neverMatches(subject: string, literal: string): string[] {
  const words = Object.hasOwn(WORDS, subject) ? WORDS[subject] : undefined;
  if (words) return words.includes(literal) ? [] : [`${subject} never has "${literal}".${suggest(literal, words)}`];
  const isLowerCase = subject === "host()" || subject === "domain()";
  if (!isLowerCase || literal === literal.toLowerCase()) return [];
  return [`${subject} gives lower case, so it never matches "${literal}". Write "${literal.toLowerCase()}".`];
}

function futileComparisons(node: ASTNode, outer: ReadonlyMap<string, string>): string[] {
  const children = childrenOf(node);
  const [left, right] = children;
  const isLoop = node.op === "rcall" && children.length > 2 && left && right?.op === "id";
  const loops = isLoop ? new Map(outer).set(right.args, subjectOf(left, outer)) : outer;
  const compares = ["==", "!=", "in"].includes(node.op) || (node.op === "rcall" && TEXT_TESTS.includes(node.args[0]));
  const subjects = compares ? children.map((child) => subjectOf(child, loops)) : [];
  // Part of a word is rightly no word.
  const tested = node.op === "rcall" ? subjects.filter((subject) => subject.endsWith("()")) : subjects;
  return [
    ...tested.flatMap((subject) => children.flatMap(literalsOf).flatMap((literal) => neverMatches(subject, literal))),
    ...children.flatMap((child) => futileComparisons(child, loops)),
  ];
}

function unknownArguments(reads: ReadonlySet<string>, tools: readonly RuledTool[]): string[] {
  const known = new Set<string>();
  for (const { definition, fixed } of tools) {
    const names = definition && DeclaredMembers.ofArguments(definition).names;
    if (!names) return [];
    for (const name of [...names, ...(fixed?.values.keys ?? [])]) known.add(`args.${name}`);
  }
  return [...reads]
    .filter((read) => tools.length > 0 && read.startsWith("args.") && !known.has(read))
    .map((read) => `no tool that the rule covers has ${read}.${suggest(read, [...known])}`);
}

/** Warnings for a valid condition, given the tools that its rule covers. */
export function slipsIn(when: string | undefined, tools: readonly RuledTool[]): string[] {
  if (when === undefined) return [];
  const slips = [
    ...unknownArguments(new Condition(when).reads, tools),
    ...futileComparisons(parseCondition(when), new Map()),
  ];
  return [...new Set(slips)].map((slip) => `when: ${slip}`);
}
