import { Cancellation, OPERATOR } from "@postern/core";
import { type Caller, type Era, Json, type JsonObject } from "@postern/mcp-wire";

type Form = { properties?: Record<string, { default?: unknown }> };

/** A client that accepts every elicitation, with the form's defaults. */
export function agreeableCaller(era: Era): Caller {
  return {
    principal: OPERATOR,
    via: "mcp",
    era,
    capabilities: Json.of<JsonObject>({ elicitation: { form: {} } }),
    logLevel: undefined,
    cancellation: new Cancellation(),
    notify() {},
    async ask(_, params) {
      const fields = Object.entries(params.get<Form>("requestedSchema")?.value.properties ?? {});
      const content = Object.fromEntries(fields.map(([name, field]) => [name, field.default]));
      return { result: Json.of<JsonObject>({ action: "accept", content }) };
    },
  };
}
