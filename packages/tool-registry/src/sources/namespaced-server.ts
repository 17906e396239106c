import { specTypeSchemas, UriTemplate } from "@modelcontextprotocol/server";
import { isNegation, toolMatcher } from "@postern/core";
import {
  type Caller,
  Json,
  type JsonObject,
  type Listing,
  type ListKind,
  mirroredParams,
  type Relayed,
  type Reply,
} from "@postern/mcp-wire";
import { effectsOf } from "../catalogue/effects.js";
import { defaultPrefix, exposedName, prefixOf, upstreamToolNames } from "../catalogue/names.js";
import { switchNameOf, type Tool } from "../catalogue/tool.js";
import { overridden } from "../overrides/overridden.js";
import { NO_RENAMING, type ServerNaming } from "../overrides/override-names.js";
import { overrideProblems } from "../overrides/override-problems.js";
import type { PinnedListing } from "../pipeline/call-policy.js";
import type { PatternRunner } from "../validation/pattern-runner.js";
import { Validator } from "../validation/validator.js";
import type { UpstreamServer } from "./upstream-server.js";
import { UriNamespace, withAppUris, withResultUris, withUri } from "./uri-namespace.js";

export interface UpstreamTool extends Tool {
  /** The server's own name for it. */
  readonly ownName: string;
  readonly validator: Validator;
  /** False if checking its arguments is left to the server. */
  readonly validates: boolean;
  /** The tool differs from its pin, and stays disabled until an administrator accepts the change. */
  readonly held: boolean;
}

/** A prompt, resource or template. */
export interface Item {
  readonly server: NamespacedServer;
  readonly name: string;
  readonly ownName: string;
  readonly definition: Json<JsonObject>;
}

interface NamespacedOptions {
  /** The earlier version of this server, whose compiled schemas it keeps where it can. */
  before?: NamespacedServer | undefined;
  naming?: ServerNaming;
  /** The tools that are switched off at run time, by `switchNameOf`. */
  switchedOff?: ReadonlySet<string>;
}

const SPEC_TYPES = {
  tools: "Tool",
  prompts: "Prompt",
  resources: "Resource",
  resourceTemplates: "ResourceTemplate",
} as const;

/** Why an item is malformed. A client rejects a whole list for one bad item, losing all other servers' items too. */
function malformation(kind: ListKind, definition: Json): string | undefined {
  const [issue] = specTypeSchemas[SPEC_TYPES[kind]]["~standard"].validate(definition.value).issues ?? [];
  return issue && `${issue.path?.join(".")}: ${issue.message}`;
}

/** One MCP server's listing as clients see it: names under its prefix, and URIs in its namespace. Immutable. */
export class NamespacedServer {
  readonly upstream: UpstreamServer;
  readonly listing: Listing;
  readonly pinned: PinnedListing;
  readonly settings: UpstreamServer["settings"];
  readonly naming: ServerNaming;
  readonly switchedOff: ReadonlySet<string>;
  readonly prefix: string;
  readonly tools: UpstreamTool[] = [];
  readonly prompts: Item[];
  readonly resources: Item[];
  readonly resourceTemplates: Item[];
  readonly problems: string[] = [];
  /** Absent where URIs are left as they are. */
  readonly uris: UriNamespace | undefined;
  readonly #templates: UriTemplate[] = [];

  constructor(
    upstream: UpstreamServer,
    listing: Listing,
    pinned: PinnedListing,
    patterns: PatternRunner,
    { before, naming = NO_RENAMING, switchedOff = new Set() }: NamespacedOptions = {},
  ) {
    this.upstream = upstream;
    this.listing = listing;
    this.pinned = pinned;
    this.settings = upstream.settings;
    this.naming = naming;
    this.switchedOff = switchedOff;
    this.prefix = prefixOf(upstream);
    this.uris = this.prefix === "" ? undefined : new UriNamespace(upstream.id);

    const qualified = (uri: string): string => this.uris?.qualify(uri) ?? uri;
    this.prompts = this.#items("prompts", "name", (name) => exposedName(this.prefix, name));
    this.resources = this.#items("resources", "uri", qualified);
    this.resourceTemplates = this.#items("resourceTemplates", "uriTemplate", qualified);
    for (const { ownName } of this.resourceTemplates) {
      try {
        this.#templates.push(new UriTemplate(ownName));
      } catch {
        // An unparsable template is still listed, and URIs made from it are routed by their namespace.
      }
    }
    const validators = new Map(before?.tools.map(({ validator }) => [validator.schema.text, validator]));
    for (const item of this.#items("tools", "name", (name) => exposedName(this.prefix, name))) {
      const schema = item.definition.get("inputSchema") as Json<JsonObject>;
      if (!validators.has(schema.text)) validators.set(schema.text, new Validator(schema, patterns));
      this.#addTool(item, validators.get(schema.text) as Validator);
    }
    this.problems.push(...this.strayPatterns(this.settings));
    for (const tool of Object.keys(this.settings.overrides ?? {})) this.problems.push(...overrideProblems(this, tool));
  }

  /** A grant on all names with one of these prefixes is a grant on the whole server. */
  get grantPrefixes(): string[] {
    return [defaultPrefix(this.upstream.id), this.prefix];
  }

  /** What is probably mistyped in these settings' lists of tools, if they were this server's. */
  strayPatterns(settings: UpstreamServer["settings"]): string[] {
    if (this.tools.length === 0) return [];
    const given = Object.values(settings.overrides ?? {}).map(({ name }) => name);
    return (["disabled_tools", "dangerous_tools"] as const).flatMap((setting) =>
      this.unmatched(settings[setting] ?? [])
        .filter((name) => !given.includes(name))
        .map((name) => `${setting} names "${name}", which it does not list`),
    );
  }

  /** The names or patterns that match none of its tools, and so are probably mistyped. */
  unmatched(patterns: readonly string[]): string[] {
    const tools = this.tools.map((tool) => ({ ...tool, names: [tool.ownName, ...tool.names] }));
    return patterns.filter(
      (pattern) => !tools.some(toolMatcher([isNegation(pattern) ? pattern.slice(1) : pattern], "restrict")),
    );
  }

  /** Whether the server lists this URI of its own, or has a template for it. */
  offers(uri: string): boolean {
    if (this.listing.resources.has(uri) || this.listing.resourceTemplates.has(uri)) return true;
    return uri.length < 8192 && this.#templates.some((template) => template.match(uri) !== null);
  }

  /** A server's URI as clients must see it. A web link that it does not serve as a resource is left as it is. */
  readonly exposeUri = (uri: string): string => {
    const served = this.listing.capabilities.resources && (!/^(?:https?|data):/i.test(uri) || this.offers(uri));
    return served && this.uris ? this.uris.qualify(uri) : uri;
  };

  /** Forwards a request, and puts the URIs in its reply into this server's namespace. The pipeline scrubs it. */
  async relay(request: Relayed, caller: Caller): Promise<Reply> {
    const { result, error } = await this.upstream.forward(request, caller);
    if (error) {
      const data = error.get("data");
      return { error: data ? error.with({ data: withUri(data, this.exposeUri) }) : error };
    }
    const exposed = this.uris ? withResultUris(result, this.exposeUri) : result;
    return { result: exposed instanceof Promise ? await exposed : exposed };
  }

  #items(kind: ListKind, field: string, expose: (ownName: string) => string): Item[] {
    return [...(kind === "tools" ? this.pinned.tools : this.listing[kind])].flatMap(([ownName, listed]) => {
      const fault = malformation(kind, listed);
      if (fault) this.problems.push(`"${ownName}" is left out of its ${kind}: ${fault}`);
      const name = expose(ownName);
      const definition = this.upstream.secrets.credentials
        .json(withAppUris(listed, this.exposeUri))
        .with({ [field]: name });
      return fault ? [] : [{ server: this, name, ownName, definition }];
    });
  }

  #addTool({ name: ownListedName, ownName, definition }: Item, validator: Validator): void {
    const mirrored = validator.schema.text.includes("x-mcp-header") ? mirroredParams(validator.schema.value) : [];
    if (typeof mirrored === "string") {
      this.problems.push(`"${ownName}" is left out of its tools: ${mirrored}`);
      return;
    }
    const names = upstreamToolNames(this.upstream, ownName);
    const { name = ownListedName, aliases, lostNames } = this.naming.tools.get(ownName) ?? {};
    const isIn = (list: string[] = []): boolean =>
      list.length > 0 && toolMatcher(list, "restrict")({ names: [ownName, ...names], aliases, lostNames });
    const listed = this.listing.tools.get(ownName);
    const effects = effectsOf(definition.get("annotations"));
    const disabled =
      isIn(this.settings.disabled_tools) ||
      this.switchedOff.has(switchNameOf({ name, names, server: this.upstream.id }));
    const sentName = Json.of(ownName);
    const { overrides = {} } = this.settings;
    const override = Object.hasOwn(overrides, ownName) ? overrides[ownName] : undefined;
    const validates = override?.validate ?? this.settings.validate ?? true;
    const tool: UpstreamTool = {
      name,
      names,
      aliases,
      lostNames,
      ownName,
      definition: definition.with({ name }),
      validator,
      validates,
      mirrored,
      server: this.upstream.id,
      secrets: this.upstream.secrets,
      backend: this.upstream.identity,
      effects,
      trust: effects.includes("outside") ? "external" : "workspace",
      held: !disabled && this.pinned.held.has(ownName),
      enabled: !disabled && !this.pinned.held.has(ownName),
      dangerous: isIn(this.settings.dangerous_tools),
      allowedRoles: [],
      validate: (args, principal) => (validates ? validator.checkJson(args, name, principal.id) : undefined),
      invoke: (params, caller) =>
        this.relay({ method: "tools/call", params: params.with({ name: sentName }), tool: listed, mirrored }, caller),
    };
    this.tools.push(override ? overridden(tool, override, this.upstream.secrets) : tool);
  }
}
