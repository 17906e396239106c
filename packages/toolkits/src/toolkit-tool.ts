import { type Effect, PosternError, WORST_EFFECTS } from "@postern/core";
import type { Accounts, Providers, Signable } from "@postern/credentials";
import { EMPTY_OBJECT, Json, type JsonObject, LoginRequired, markRedacted, secretsOf } from "@postern/mcp-wire";
import { annotationsOf, type PatternRunner, RequiredDefaults, type Tool, Validator } from "@postern/tool-registry";
import type { FunctionPool } from "./function-pool.js";
import type { HttpBackend } from "./http-backend.js";
import { requestFor } from "./http-request.js";
import { resultOf } from "./http-result.js";
import type { Limits } from "./limits.js";
import { type HttpMapping, isUrl, settingsOf, type Toolkit, type ToolRecord, targetOf } from "./tool-fields.js";
import { withTraceHeaders } from "./trace-headers.js";

export interface Backends {
  http: HttpBackend;
  functions: FunctionPool;
  providers: Providers;
  accounts: Accounts;
  patterns: PatternRunner;
  limits: Limits;
  countUse(id: string): void;
}

export const POST_AS_JSON: HttpMapping = { method: "POST" };

/** Nothing says what a function does, so it counts as the worst. */
function effectsOf({ effects, function_name, http }: ToolRecord): readonly Effect[] {
  if (effects) return effects;
  const method = isUrl(function_name) ? (http ?? POST_AS_JSON).method : undefined;
  if (method === "GET" || method === "HEAD" || method === "OPTIONS") return ["read", "outside"];
  if (!method) return WORST_EFFECTS;
  return method === "DELETE" ? ["write", "destructive", "outside"] : ["write", "outside"];
}

/** A stored tool as the catalogue takes it. */
export function toolOf(record: ToolRecord, toolkit: Toolkit, backends: Backends): Tool {
  const { id, name, display_name, description, input_schema, function_name, timeout_seconds } = record;
  const { providers, accounts, limits } = backends;
  const target = toolkit.account.credentials === "per-user" ? targetOf(toolkit) : undefined;
  const providerName = record.requires_credentials ? record.credential_provider_name : null;
  const mapping = isUrl(function_name) ? (record.http ?? POST_AS_JSON) : undefined;
  const injected = providers.scrubberOf(providerName);
  const settings = settingsOf(record);
  const known = target ? accounts.secretsAt(target, settings, injected) : secretsOf(settings, injected);
  const validator = new Validator(input_schema, backends.patterns, { relayed: false });
  const defaults = RequiredDefaults.of(input_schema);
  const completed = (args: Json<JsonObject>): Json<JsonObject> => defaults?.fill(args) ?? args;
  const effects = effectsOf(record);
  const annotations = annotationsOf(record.dangerous ? [...effects, "destructive"] : effects);

  return {
    name,
    names: [name, `@${toolkit.slug}/${name}`],
    toolkit: toolkit.id,
    definition: Json.of({
      name,
      title: display_name === name ? undefined : display_name,
      description,
      inputSchema: input_schema,
      annotations,
    }),
    effects,
    trust: record.trust,
    backend: JSON.stringify([function_name, mapping, providerName, target?.key]),
    secrets: known,
    dangerous: record.dangerous,
    enabled: record.is_active,
    allowedRoles: record.allowed_roles,
    timeoutMs: timeout_seconds === null ? undefined : Math.ceil(timeout_seconds * 1000),
    mirrored: [],
    validate(args, principal) {
      const build = (): Signable | undefined =>
        mapping && requestFor(function_name, mapping, completed(args), backends.limits);
      return validator.check(args.value, name, principal.id)?.then(build) ?? build();
    },
    async invoke(params, { cancellation, principal }, request) {
      const secrets = known.seenBy?.(principal) ?? known;
      let result: Json<JsonObject>;
      try {
        const shared = providerName ? providers.get(providerName, "invalid_input") : undefined;
        if (target) accounts.of(target, principal).check(target);
        const provider = target ? accounts.of(target, principal).authorizer(target, shared) : shared;
        backends.countUse(id);
        if (request) {
          const traced = withTraceHeaders(request as Signable, params);
          result = resultOf(await backends.http.send(traced, provider, cancellation), secrets, limits);
        } else {
          const credentials = provider && (await cancellation.race(provider.credentials()));
          result = await backends.functions.call(
            function_name,
            completed(params.get<JsonObject>("arguments") ?? EMPTY_OBJECT),
            credentials,
            cancellation,
          );
        }
      } catch (thrown) {
        if (!(thrown instanceof PosternError) || thrown instanceof LoginRequired) throw thrown;
        throw new PosternError(thrown.code, secrets.all.text(thrown.message), thrown);
      }
      // The pipeline takes the credentials out of every result. A failure loses doubtful settings as well.
      const scrubbed = result.get("isError")?.value ? secrets.all.json(result) : result;
      return { result: scrubbed === result ? result : markRedacted(scrubbed) };
    },
  };
}
