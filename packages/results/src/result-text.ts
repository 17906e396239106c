import { setImmediate as nextTurn } from "node:timers/promises";
import { EMPTY_OBJECT, isRedacted, type Json, type JsonObject, Meta, markRedacted, withMeta } from "@postern/mcp-wire";
import { checksumOf } from "./json/checksum.js";
import { decodeString } from "./json/decode-string.js";
import { endsTurn, isJson } from "./json/walk-json.js";

/** How a result was turned into the one text that is stored, paged and searched. */
export interface Layout {
  /** The result's only text, its `structuredContent`, or the whole result as JSON if it has more than one part. */
  readonly form: "text" | "structured" | "parts";
  /** Set if `structuredContent` was only this key, with the text as its value. */
  readonly wrapper?: string | undefined;
  readonly isJson: boolean;
  readonly isError: boolean;
  readonly isRedacted: boolean;
}

export interface Block {
  readonly json: Json;
  /** That of a text block or of an embedded resource. */
  readonly text: string | undefined;
}

/** A result, taken apart. */
export interface Parts {
  readonly result: Json<JsonObject>;
  readonly structured: Json | undefined;
  readonly content: readonly Block[];
  /** Its content, without the text that repeats `structured`. */
  readonly blocks: readonly Block[];
  /** Its bytes, counting the larger of `structured` and that text, as a model is shown one or the other. */
  readonly size: number;
}

export interface ResultText {
  readonly text: string;
  readonly layout: Layout;
  /** The fields beside the content, and those of the only block beside its text, that are small enough to send on. */
  readonly frame: Json<JsonObject>;
  readonly blockFrame: Json;
}

const plainTextIn = (block: Block | undefined): string | undefined =>
  block?.json.get("type")?.value === "text" ? block.text : undefined;

const onlyMemberOf = (structured: Json): Json | undefined =>
  structured.keys.length === 1 ? structured.get(String(structured.keys[0])) : undefined;

/** Servers repeat `structuredContent`, or the one member that it wraps, as one text or as a text for each item. */
async function withoutRepeats(blocks: readonly Block[], structured: Json): Promise<readonly Block[]> {
  const member = onlyMemberOf(structured);
  const spellings = [structured.text, await decodeString(member ?? structured)];
  let checksums: (string | undefined)[] | undefined;
  const repeats = async (text: string | undefined): Promise<boolean> => {
    if (text === undefined) return false;
    if (spellings.includes(text)) return true;
    const checksum = await checksumOf(text);
    if (!checksum) return false;
    checksums ??= [await checksumOf(structured.text), member && (await checksumOf(member.text))];
    return checksums.includes(checksum);
  };
  const texts = blocks.map(plainTextIn);
  const items = texts.filter((text) => text !== undefined);
  if (items.length > 1 && ((await repeats(`[${items}]`)) || (await repeats(JSON.stringify(items)))))
    return blocks.filter((_, at) => texts[at] === undefined);
  const kept: Block[] = [];
  for (const [at, block] of blocks.entries()) {
    if (endsTurn(at)) await nextTurn();
    if (!(await repeats(texts[at]))) kept.push(block);
  }
  return kept;
}

export async function partsOf(result: Json<JsonObject>): Promise<Parts> {
  const given = result.get("structuredContent");
  const structured = given?.byteLength === 4 && given.text === "null" ? undefined : given;
  const content: Block[] = [];
  for (const batch of result.get("content")?.batches() ?? []) {
    for (const json of batch.items) {
      if (endsTurn(content.length)) await nextTurn();
      content.push({ json, text: await decodeString((json.get("resource") ?? json).get("text")) });
    }
  }
  const blocks = structured ? await withoutRepeats(content, structured) : content;
  if (blocks.length === content.length) return { result, structured, content, blocks, size: result.byteLength };
  const total = (some: readonly Block[]): number => some.reduce((sum, { json }) => sum + json.byteLength, 0);
  const repeated = Math.min(total(content) - total(blocks), structured?.byteLength ?? 0);
  return { result, structured, content, blocks, size: result.byteLength - repeated };
}

/** Fields that take more than `maxFrame` bytes are stored with the rest, and not sent. */
export async function resultTextOf(
  { result, structured, content, blocks }: Parts,
  maxFrame: number,
): Promise<ResultText> {
  const flags = { isError: result.get("isError")?.text === "true", isRedacted: isRedacted({ result }) };
  const hasList = result.get("content")?.isArray !== false;
  const bare = withMeta(result, { [Meta.serverInfo]: undefined }, { content: undefined, structuredContent: undefined });
  const isSmall = hasList && bare.byteLength <= maxFrame;
  const frame = isSmall ? bare : flagged(EMPTY_OBJECT, flags);
  const made = async (
    text: string,
    form: Layout["form"],
    wrapper?: string,
    blockFrame: Json = EMPTY_OBJECT,
  ): Promise<ResultText> => {
    const layout = { ...flags, form, wrapper, isJson: form !== "text" || (await isJson(text)) };
    return { text, layout, frame, blockFrame };
  };

  if (isSmall && structured && blocks.length === 0) {
    const wrapped = await decodeString(onlyMemberOf(structured));
    return wrapped === undefined ? made(structured.text, "structured") : made(wrapped, "text", structured.keys[0]);
  }
  const text = isSmall && !structured && blocks.length === 1 ? plainTextIn(blocks[0]) : undefined;
  const blockFrame = text === undefined ? undefined : blocks[0]?.json.with({ text: undefined, type: undefined });
  if (text !== undefined && blockFrame && blockFrame.byteLength <= maxFrame)
    return made(text, "text", undefined, blockFrame);
  const isChanged = hasList && blocks.length !== content.length;
  return made(
    (isChanged || !result.get("content") ? result.with({ content: blocks.map(({ json }) => json) }) : result).text,
    "parts",
  );
}

function flagged(result: Json<JsonObject>, flags: Pick<Layout, "isError" | "isRedacted">): Json<JsonObject> {
  return (flags.isRedacted ? markRedacted(result) : result).with({ isError: flags.isError || undefined });
}
