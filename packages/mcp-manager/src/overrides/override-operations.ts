import {
  formatDuration,
  hasScope,
  operationsOn,
  PosternError,
  type Principal,
  suggest,
  unsetField,
  withUnset,
  word,
} from "@postern/core";
import { EMPTY_OBJECT, Json, type JsonObject, jsonObject, overrideFields } from "@postern/mcp-wire";
import { z } from "zod";
import type { Server, UpstreamManager } from "../supervision/upstream-manager.js";
import { type NameHolder, nameFaults } from "./name-faults.js";
import { shownFixed, withRedactedRestored } from "./override-secrets.js";
import { reusedNameFault, type UsersOfName } from "./reused-names.js";
import { declaredOverride, fieldsOf } from "./server-overrides.js";

/** What the catalogue knows of the upstreams' tools. */
interface OverrideCatalogue {
  readonly servers: readonly {
    upstream: { id: string };
    tools: readonly {
      name: string;
      ownName: string;
      names: readonly string[];
      aliases?: readonly string[] | undefined;
    }[];
  }[];
  readonly names: { holdersOf(name: string): NameHolder[] };
  problemsOfOverride(server: string, tool: string): string[];
}

export interface OverrideServices {
  upstreams: UpstreamManager;
  registry: { readonly catalogue: OverrideCatalogue };
  usersOfName: UsersOfName;
}

const defineOperation = operationsOn<OverrideServices>();

const FIELDS = ["name", "description", "fixed", "timeout", "validate"] as const;
const tool = z.string().describe("The tool, by any of its names, such as mcp__github__search_issues");

const overrideView = z.object({
  tool: z.string().describe("The tool's name without an override"),
  server_id: z.string(),
  upstream_name: z.string().describe("Its server's own name for it"),
  name: z.string().nullable(),
  former_names: z.array(z.string()).describe("Earlier names, by which grants, rules and calls still reach it"),
  description: z.string().nullable(),
  fixed_names: z.array(z.string()),
  fixed: jsonObject.nullable().describe("The fixed arguments, less any secret; for `admin` only"),
  timeout: z.string().nullable(),
  validate: z.boolean().nullable(),
  declared: z.array(z.string()).describe("The fields that postern.toml sets"),
  warnings: z.array(z.string()),
});

function viewOf(
  { upstream, settings }: Server,
  ownName: string,
  catalogue: OverrideCatalogue,
  viewer: Principal,
): z.output<typeof overrideView> {
  const { name, description, fixed: text, timeout, validate } = declaredOverride(upstream.settings, ownName);
  const served = catalogue.servers.find((each) => each.upstream.id === upstream.id)?.tools;
  const listed = served?.find((each) => each.ownName === ownName);
  const fixed = text === undefined ? undefined : Json.trusted<JsonObject>(text);
  const { all } = upstream.secrets;
  return {
    tool: listed?.names[0] ?? `mcp__${upstream.id}__${ownName}`,
    server_id: upstream.id,
    upstream_name: ownName,
    name: name ?? null,
    former_names: (upstream.givenNames.get(ownName) ?? []).filter((given) => given !== name),
    description: description === undefined ? null : all.text(description),
    fixed_names: [...(fixed ?? EMPTY_OBJECT).keys],
    fixed: fixed && hasScope(viewer, "admin") ? shownFixed(fixed, upstream.secrets) : null,
    timeout: timeout === undefined ? null : formatDuration(timeout),
    validate: validate ?? null,
    declared: Object.keys(declaredOverride(settings, ownName)),
    warnings: catalogue.problemsOfOverride(upstream.id, ownName).map((problem) => all.text(problem)),
  };
}

/** Finds a tool by any name. A server that is down has no tools, so `mcp__ID__TOOL` is then taken on trust. */
async function locate(name: string, { upstreams, registry }: OverrideServices): Promise<[Server, ownName: string]> {
  const mayOwn = upstreams.servers().filter(({ id }) => !name.startsWith("mcp__") || name.startsWith(`mcp__${id}__`));
  const find = (): [Server, string] | undefined => {
    const tools = registry.catalogue.servers.flatMap(({ upstream, tools }) =>
      tools.map((each) => ({ ...each, upstream })),
    );
    const found =
      tools.find((each) => each.name === name) ??
      tools.find(({ names, aliases = [] }) => names.includes(name) || aliases.includes(name));
    return found && [upstreams.get(found.upstream.id), found.ownName];
  };
  const found = find() ?? (await Promise.all(mayOwn.map(({ starting }) => starting)).then(find));
  if (found) return found;

  for (const server of upstreams.list()) {
    const { id, settings, listing } = server.upstream;
    const overridden = Object.entries(settings.overrides ?? {}).find(
      ([ownName, override]) => override.name === name || `mcp__${id}__${ownName}` === name,
    );
    if (overridden) return [server, overridden[0]];
    const [start, ownName] = [`mcp__${id}__`, name.slice(`mcp__${id}__`.length)];
    if (!listing.complete && name.startsWith(start) && ownName) return [server, ownName];
  }
  if (registry.catalogue.names.holdersOf(name).some(({ server }) => !server))
    throw new PosternError("conflict", `"${name}" is not an upstream's tool, so it is changed where it is defined.`);
  const known = registry.catalogue.servers.flatMap(({ tools }) => tools);
  const meant = known.find(({ ownName }) => ownName === name)?.name;
  const advice = meant
    ? ` Did you mean "${meant}"?`
    : suggest(
        name,
        known.flatMap((each) => [each.name, ...each.names]),
      );
  throw new PosternError("not_found", `No upstream has a tool "${name}".${advice}`);
}

function refuseDeclared({ upstream, settings }: Server, ownName: string, fields: readonly string[]): void {
  const field = fields.find((each) => each in declaredOverride(settings, ownName));
  if (!field) return;
  throw new PosternError(
    "conflict",
    `tools.${upstream.id}.overrides.${ownName}.${field} is declared in postern.toml. Change it there, then run: postern reload`,
  );
}

function checkName(id: string, ownName: string, name: string, services: OverrideServices): void {
  const { upstreams, registry, usersOfName } = services;
  const servers = Object.fromEntries(upstreams.servers().map((each) => [each.id, each.settings]));
  const renamed = { ...servers, [id]: { overrides: { ...servers[id]?.overrides, [ownName]: { name } } } };
  const found = nameFaults(renamed, (each) => registry.catalogue.names.holdersOf(each)).find(
    (fault) => fault.server === id && fault.tool === ownName,
  );
  const fault = found?.fault ?? reusedNameFault({ server: id, tool: ownName, name }, servers, upstreams, usersOfName);
  if (fault) throw new PosternError("conflict", `name: ${fault}.`);
}

/** Says so if `name` is the former name of another tool, whose calls by that name are about to move. */
function takenNameWarnings(
  id: string,
  ownName: string,
  name: string | undefined,
  upstreams: UpstreamManager,
): string[] {
  return upstreams
    .servers()
    .flatMap((upstream) =>
      [...upstream.givenNames].flatMap(([other, names]) =>
        name && names.includes(name) && (upstream.id !== id || other !== ownName)
          ? [
              `"${name}" was once the name of "${other}" of "${upstream.id}". Calls by that name now reach this tool instead.`,
            ]
          : [],
      ),
    );
}

const { former_names: _former, lost_names: _lost, ...settable } = overrideFields;

export const overrideOperations = [
  defineOperation({
    name: "overrides.list",
    description: "List the overrides of upstreams' tools, from postern.toml and from run time.",
    scope: "tools:read",
    input: z.strictObject({}),
    output: z.array(overrideView),
    http: { method: "GET", path: "/api/v1/overrides" },
    cli: {
      columns: ["tool", "name", "fixed_names?", "timeout?", "validate?", "declared?", "description?", "warnings?"],
    },
    handler: (_, { upstreams, registry }, { principal }) =>
      upstreams
        .list()
        .flatMap((server) =>
          Object.keys(server.upstream.settings.overrides ?? {}).map((ownName) =>
            viewOf(server, ownName, registry.catalogue, principal),
          ),
        ),
  }),
  defineOperation({
    name: "overrides.set",
    description: "Override an upstream's tool. Each field given is replaced whole, and the others stay.",
    scope: "admin",
    input: z
      .strictObject({
        tool,
        ...settable,
        fixed: jsonObject
          .optional()
          .describe("Arguments that are left out of the schema and always sent, as a JSON object"),
        unset: unsetField(...FIELDS),
      })
      .refine(
        (input) => input.unset?.length || FIELDS.some((field) => input[field] !== undefined),
        `give one of: ${FIELDS.join(", ")}`,
      ),
    output: overrideView,
    http: { method: "PATCH", path: "/api/v1/overrides/{tool}" },
    cli: { arguments: ["tool"] },
    writeOnly: ["fixed"],
    verbatim: ["fixed"],
    async handler(input, services, { principal }) {
      const unset: string[] = input.unset ?? [];
      const { tool, fixed, ...given } = withUnset(input, Object.fromEntries(unset.map((field) => [field, undefined])));
      const { upstreams, registry } = services;
      const [server, ownName] = await locate(tool, services);
      const [{ id }, changes] = [server.upstream, fieldsOf({ ...given, fixed: fixed?.text })];
      refuseDeclared(server, ownName, [...Object.keys(changes), ...unset]);
      const warnings = takenNameWarnings(id, ownName, changes.name, upstreams);
      await upstreams.overrides.change(id, ownName, (override) => {
        if (changes.name) checkName(id, ownName, changes.name, services);
        const restored = fixed && withRedactedRestored(fixed, override.fixed, upstreams.get(id).upstream.secrets);
        const kept = fieldsOf(override, (field) => !unset.includes(field));
        return { ...kept, ...changes, ...(restored && { fixed: restored.text }) };
      });
      if (changes.name) await upstreams.overrides.noteName(id, ownName, changes.name, "given");
      if (!server.upstream.listing.complete)
        warnings.push(`"${id}" has not listed its tools, so it is not known whether it has "${ownName}".`);
      const view = viewOf(upstreams.get(id), ownName, registry.catalogue, principal);
      return { ...view, warnings: [...warnings, ...view.warnings] };
    },
  }),
  defineOperation({
    name: "overrides.remove",
    description: "Remove a tool's run-time override, or some of its fields.",
    scope: "admin",
    input: z.strictObject({
      tool,
      fields: z.array(word(FIELDS)).min(1).optional().describe("Only these; by default all"),
    }),
    output: overrideView,
    http: { method: "DELETE", path: "/api/v1/overrides/{tool}" },
    cli: { arguments: ["tool"] },
    async handler({ tool, fields }, services, { principal }) {
      const { upstreams, registry } = services;
      const [server, ownName] = await locate(tool, services);
      const { id } = server.upstream;
      const isSet = upstreams.overrides.atRunTime(id, server.settings).has(ownName);
      refuseDeclared(server, ownName, fields ?? (isSet ? [] : FIELDS));
      if (!isSet) throw new PosternError("not_found", `"${tool}" has no override. See: postern overrides list`);
      const removed: readonly string[] = fields ?? FIELDS;
      await upstreams.overrides.change(id, ownName, (override) =>
        fieldsOf(override, (field) => !removed.includes(field)),
      );
      return viewOf(upstreams.get(id), ownName, registry.catalogue, principal);
    },
  }),
] as const;
