import type { OutputOf, Values } from "../../../api";
import type { FieldSpecs } from "../../../forms/field-specs";
import type { Schema, Texts } from "../../../forms/field-values";
import { ParagraphInput } from "../../../forms/inputs";
import { withPathArguments } from "./path-arguments";
import { SchemaEditor } from "./schema-editor";

export type ToolRecord = OutputOf<"toolkits.tools">[number];

const METHODS = ["GET", "PUT", "PATCH", "DELETE"];

export const isUrl = (target = ""): boolean => /^https?:\/\//i.test(target);

/** A function is named by one word. Until that is typed, the tool is taken to call a URL. */
const callsUrl = ({ function_name: target }: Texts): boolean => !target || isUrl(target);

const FIELDS: FieldSpecs = {
  name: { placeholder: "get_order", required: true },
  description: { widget: ParagraphInput },
  function_name: {
    label: "URL",
    placeholder: "https://api.example.com/orders/{id}",
    help: "{name} in the path takes that argument. To run functions/NAME.mjs instead, give NAME.",
    required: true,
    sensitive: true,
  },
  method: { help: "Arguments go in a JSON body or, if the method has none, in the query.", when: callsUrl },
  input_schema: { label: "Arguments", help: "What the model may send.", widget: SchemaEditor },
  credential_provider_name: {},
  dangerous: { help: "If so, a call waits for a person's approval." },
  display_name: { more: true },
  timeout_seconds: { label: "Time limit in seconds", help: "By default the gateway's.", more: true },
  allowed_roles: { more: true },
  effects: { more: true },
  trust: {
    label: "Results come from",
    help: "External content can carry instructions, and is the default.",
    more: true,
  },
  http: {
    label: "Request details",
    help: "Where arguments go, and fixed ones, as JSON.",
    when: callsUrl,
    more: true,
    sensitive: true,
  },
  requires_credentials: false,
  toolkit_id: false,
  is_active: false,
  usage_count: false,
  warnings: false,
  source: false,
};

interface ToolForm {
  extra: Record<string, Schema>;
  fields: FieldSpecs;
  adapt(input: Values, send: (input: Values) => Promise<unknown>, texts: Texts): Promise<unknown>;
}

/** A stored tool as its form shows it, with its method and path apart from the rest of its request. */
export function inForm(tool: ToolRecord): Omit<ToolRecord, "http"> & Values {
  const { method, path, ...http } = tool.http ?? {};
  return {
    ...tool,
    method: method === "POST" ? undefined : method,
    path,
    http: Object.keys(http).length > 0 ? http : null,
  };
}

/** The form for a new tool, or for a `stored` one. */
export function toolForm(stored?: ToolRecord): ToolForm {
  const before: Values = stored ? inForm(stored) : {};
  const { name, description, function_name, method, ...others } = FIELDS;
  const path = before.path !== undefined && { help: "Added to the URL.", when: callsUrl, sensitive: true };
  return {
    extra: {
      method: { enum: [...new Set([...METHODS, before.method ?? "GET"])], default: "POST" },
      path: { type: "string" },
    },
    fields: { name, description, function_name, path, method, ...others },
    adapt(given, send, texts) {
      const { method: _method, path: _path, http = before.http, unset = [], ...input } = given;
      const cleared = (unset as string[]).filter((field) => field !== "http");
      const details = texts.http ? Object(http) : {};
      const mapping = callsUrl(texts)
        ? { ...details, method: texts.method || "POST", path: texts.path || undefined }
        : null;
      const isChanged =
        ["function_name", "method", "path", "http"].some((field) => field in given) ||
        (unset as string[]).includes("http");
      // Request details may give a path's argument a fixed value.
      const input_schema =
        !stored &&
        !texts.http &&
        withPathArguments(texts.function_name ?? "", input.input_schema as Schema | undefined);
      return send({
        ...input,
        ...(input_schema && { input_schema }),
        ...(isChanged && { http: mapping }),
        ...(cleared.length > 0 && { unset: cleared }),
      });
    },
  };
}
