import { PosternError } from "@postern/core";
import { isObject, type Json, type JsonObject } from "./json/json.js";

export const QUESTION_METHODS: readonly string[] = ["elicitation/create", "sampling/createMessage", "roots/list"];

function capabilityFor(method: string, params: JsonObject): [capability: string, member?: string] {
  if (method === "elicitation/create") return ["elicitation", params.mode === "url" ? "url" : "form"];
  if (method === "roots/list") return ["roots"];
  return params.tools === undefined && params.toolChoice === undefined ? ["sampling"] : ["sampling", "tools"];
}

/** Whether a client with these capabilities takes questions of any kind. */
export function canBeAsked(declared: Json<JsonObject>): boolean {
  return declared.text !== "{}" && ["elicitation", "sampling", "roots"].some((name) => declared.get(name));
}

/** The refusal for a question that a client with these capabilities can't be asked; undefined if it can. */
export function cannotAsk(
  declared: Json<JsonObject>,
  method: string,
  params: Json<JsonObject>,
): PosternError | undefined {
  const [capability, member] = capabilityFor(method, params.value);
  const offered = declared.value[capability];
  // An elicitation capability that names no mode is from before there were modes, and means forms.
  const implied = member === "form" && isObject(offered) && offered.url === undefined;
  if (isObject(offered) && (member === undefined || implied || offered[member] !== undefined)) return undefined;
  const name = member ? `${capability}.${member}` : capability;
  return new PosternError(
    "missing_capability",
    `The server needs the client capability "${name}", which this client did not declare.`,
    {
      data: { requiredCapabilities: { [capability]: member ? { [member]: {} } : {} } },
    },
  );
}
