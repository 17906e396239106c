import { onlyReads, WORST_EFFECTS } from "@postern/core";
import type { Tool } from "../catalogue/tool.js";
import { wordsOf } from "../search/search-terms.js";

const READING_VERB = /^(?:search|find|grep|list|get|read)$/;
/** After a reading verb, these words show that the tool writes: `find_and_modify`, `list_append`. */
const WRITING_WORD = /^(?:and|or|then|replace|write|update|upsert|create|set|add|append|insert|push|put|edit|save)$/;
const OVERWRITING_WORD =
  /^(?:write|save|edit|update|upsert|replace|modify|put|set|patch|apply|push|upload|sync|files?|run|exec|execute|command|keys)$/;
const SENDING_VERB = /^(?:send|post|create|add|new|open|submit|say|reply|comment|notify)$/;
const MESSAGE_NOUN =
  /^(?:messages?|comments?|reply|notify|notifications?|issues?|tickets?|incidents?|review|pull|[eg]?mail|sms|chat|slack|discord|telegram)$/;

/** The last of `names` has the default prefix. It is stripped: a server named "search" may have tools that write. */
const ownWordsOf = ({ names }: Tool): string[] => wordsOf(names.at(-1)?.split("__").at(-1) ?? "");

/** A tool without annotations counts as writing, unless its name says that it reads, so searches are not refused. */
export function mayWrite(tool: Tool): boolean {
  if (!tool.server || tool.effects !== WORST_EFFECTS) return !onlyReads(tool.effects);
  const [verb = "", ...rest] = ownWordsOf(tool);
  return !READING_VERB.test(verb) || rest.some((word) => WRITING_WORD.test(word));
}

/**
 * Whether a tool that writes can only make something new: its name says that it sends a message or opens a ticket, or
 * its server says that it is not destructive. Any other may overwrite what was read through another backend.
 */
export function onlyAdds(tool: Tool): boolean {
  const { server, toolkit, effects } = tool;
  const words = ownWordsOf(tool);
  if (words.some((word) => OVERWRITING_WORD.test(word))) return false;
  if (server && !effects.includes("destructive") && !effects.includes("executes")) return true;
  const nouns = [...words, ...wordsOf(server ?? toolkit ?? "")];
  return words.some((word) => SENDING_VERB.test(word)) && nouns.some((word) => MESSAGE_NOUN.test(word));
}
