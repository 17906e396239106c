import { type Invocation, PosternError, type Principal, settlesWithin } from "@postern/core";
import {
  type Caller,
  EMPTY_OBJECT,
  type Era,
  type Feature,
  isInputRequired,
  type Json,
  type JsonObject,
  LISTS,
  type ListKind,
  Meta,
  type MirroredParam,
  type RelayedMethod,
  type Reply,
  type ResourceSubscriber,
  toolError,
  withMeta,
} from "@postern/mcp-wire";
import { mayRenameTo } from "../overrides/override-names.js";
import type { Pipeline } from "../pipeline/pipeline.js";
import type { ScriptCaller } from "../pipeline/script-link.js";
import type { NamespacedServer } from "../sources/namespaced-server.js";
import { callableFor, listProvided, ownerOf, prepend } from "../sources/provided-content.js";
import { unwrapToolCall } from "../sources/search-tools.js";
import type { ContentProvider } from "../sources/tool-source.js";
import type { UpdateListener } from "../sources/upstream-server.js";
import { directCaller } from "./direct-caller.js";
import { defaultPrefix } from "./names.js";
import { resolve, type Subject, subjectOf, unknown } from "./resolve.js";
import { ResourceWatch } from "./resource-watch.js";
import type { CatalogueSnapshot } from "./snapshot.js";
import type { Callable } from "./tool.js";
import type { View } from "./view.js";

interface ScopedCatalogueOptions {
  viewFor(principal: Principal): View;
  content(): readonly ContentProvider[];
  onContentFailure(thrown: unknown): void;
  pipeline: Pipeline;
  /** When the catalogue last gained a server that had yet to connect. */
  startedAt(): number;
}

/** The longest that a list request waits for servers to start or be read. Slower ones cause a `list_changed`. */
const MAX_LIST_WAIT_MS = 2500;

/** In `tool_call` the name is an argument, so an unknown name is a tool error that the model can correct. */
function unknownAsToolError(error: PosternError): Reply {
  if (error.code !== "not_found") throw error;
  return { result: toolError(`${error.message}. Find one with tool_search.`) };
}

/** The catalogue that one endpoint serves. It gives each principal a view, and sends requests to the pipeline. */
export class ScopedCatalogue {
  readonly #options: ScopedCatalogueOptions;
  readonly #watches = new Set<ResourceWatch>();

  constructor(options: ScopedCatalogueOptions) {
    this.#options = options;
  }

  view(principal: Principal): View {
    return this.#options.viewFor(principal);
  }

  /** A principal's view, after a short wait for servers that are starting or whose lists are being read. */
  async currentView(principal: Principal, feature?: Feature): Promise<View> {
    const starting = this.view(principal).catalogue.servers.flatMap(({ upstream }) => upstream.starting ?? []);
    const patience = this.#options.startedAt() + MAX_LIST_WAIT_MS - performance.now();
    if (starting.length > 0 && patience > 0) await settlesWithin(Promise.all(starting), patience);
    const reads = feature
      ? this.view(principal).servers.flatMap(({ upstream }) => upstream.pendingReads(feature, principal.id))
      : [];
    const waits = reads.map(({ done, expectedBy }) => {
      const left = Math.min(expectedBy - performance.now(), MAX_LIST_WAIT_MS);
      return left > 0 && settlesWithin(done, left);
    });
    if (waits.length > 0) await Promise.all(waits);
    return this.view(principal);
  }

  async instructions(principal: Principal): Promise<string | undefined> {
    return (await this.currentView(principal)).instructions;
  }

  async list(principal: Principal, kind: ListKind, era: Era): Promise<Uint8Array> {
    const view = await this.currentView(principal, LISTS[kind].feature);
    if (kind === "tools") return view.list(kind, era);
    const provided = await listProvided(this.#providersFor(principal), principal, kind, this.#options.onContentFailure);
    return prepend(view.catalogue.secrets.all.json(provided), view.list(kind, era));
  }

  /** The protocol extensions to advertise. */
  extensions(principal: Principal): JsonObject | undefined {
    const offered = this.#providersFor(principal).flatMap(({ extensions }) => extensions?.capabilities ?? []);
    return offered.length > 0 ? Object.assign({}, ...offered) : undefined;
  }

  /** Serves an extension's method; undefined for one that is not known. */
  extension(method: string, params: Json<JsonObject>, principal: Principal): Promise<Reply> | undefined {
    const provider = this.#providersFor(principal).find(({ extensions }) => extensions?.methods.includes(method));
    const subject = { method, category: "resource", name: String(params.value.uri ?? method) } as const;
    return provider && this.#runProvided(provider, method, subject, params, directCaller({ principal, via: "mcp" }));
  }

  mirroredParams(principal: Principal, tool: string): readonly MirroredParam[] {
    return this.view(principal).tool(tool)?.mirrored ?? [];
  }

  request(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    if (method === "tools/call") return this.#run(method, params, caller);
    const subject = subjectOf(method, params);
    const providers = this.#providersFor(caller.principal);
    return ownerOf(providers, caller.principal, subject, this.#options.onContentFailure).then((provider) =>
      provider ? this.#runProvided(provider, method, subject, params, caller) : this.#run(method, params, caller),
    );
  }

  /** Calls a tool for someone who is not an MCP client. An upstream's protocol error is thrown. */
  async callTool(name: string, args: Json<JsonObject> | undefined, invocation: Invocation): Promise<Json<JsonObject>> {
    // Progress is asked for only so that a long call can show that it is alive.
    const _meta = { progressToken: 0 };
    // `with` keeps the arguments as they are, where `Json.of` would have them copied and parsed again.
    const params = EMPTY_OBJECT.with({ name, arguments: args ?? EMPTY_OBJECT, _meta });
    const reply = await this.request("tools/call", params, directCaller(invocation));
    if (reply.error) {
      const { code, message } = reply.error.value;
      throw new PosternError("upstream_failed", `${name} failed (${code}): ${message}`, { data: reply.error });
    }
    if (isInputRequired(reply)) {
      throw new PosternError(
        "missing_capability",
        `${name} needs to ask a question, which only an MCP client can answer.`,
      );
    }
    return withMeta(reply.result, { [Meta.serverInfo]: undefined }, { resultType: undefined });
  }

  /** Makes a script's call, once its principal has room for one more in flight. A failure in the gateway is thrown. */
  callFromScript(params: Json<JsonObject>, caller: ScriptCaller): Promise<Reply> {
    return this.#options.pipeline.inFlight.whenRoom(caller, () => this.#run("tools/call", params, caller));
  }

  /** Resolves with the function that stops watching. The watch outlives a restart of its server. */
  async watch(uri: string, watcher: ResourceSubscriber, listener: UpdateListener): Promise<() => void> {
    const subject = { method: "resources/subscribe", category: "resource", name: uri } as const;
    const located = (await this.#waitForArrival(watcher.principal, subject, (view) => view.locate(uri))).locate(uri);
    if (!located) throw unknown(subject);
    const watch = new ResourceWatch(uri, watcher, listener);
    await watch.moveTo(located);
    this.#watches.add(watch);
    return () => {
      this.#watches.delete(watch);
      watch.stop();
    };
  }

  /** Follows a change of the catalogue, by moving each watch to whichever server now has its resource. */
  rewatch(): void {
    for (const watch of this.#watches)
      watch.moveTo(this.view(watch.watcher.principal).locate(watch.uri)).catch(() => {});
  }

  changesSince(earlier: CatalogueSnapshot[], principal: Principal): Feature[] {
    return [
      ...new Set(earlier.flatMap((before) => this.view(principal).changesSince(before.variantFor(principal.id)))),
    ];
  }

  #providersFor(principal: Principal): ContentProvider[] {
    return this.#options.content().filter((provider) => provider.serves(principal));
  }

  #run(method: RelayedMethod, params: Json<JsonObject>, caller: Caller): Promise<Reply> {
    const { pipeline } = this.#options;
    const view = this.view(caller.principal);
    const inner = view.filter.discovery === "search" && method === "tools/call" ? unwrapToolCall(params) : undefined;
    if (inner)
      return this.request(method, inner, caller).catch((error) =>
        caller.principal.acting ? Promise.reject(error) : unknownAsToolError(error),
      );
    const subject = subjectOf(method, params);
    const viewAgain = (): View => this.view(caller.principal);
    const resolveAgain = (): Callable | undefined => resolve(viewAgain(), method, subject);
    const callable = resolve(view, method, subject);
    if (callable) return pipeline.run({ view, subject, callable, resolveAgain, viewAgain }, params, caller);
    const arrival = this.#waitForArrival(caller.principal, subject, resolveAgain);
    return pipeline.inFlight
      .whileUnresolved(caller, arrival)
      .then((later) =>
        pipeline.run({ view: later, subject, callable: resolveAgain(), resolveAgain, viewAgain }, params, caller),
      );
  }

  #runProvided(
    provider: ContentProvider,
    method: string,
    subject: Subject,
    params: Json<JsonObject>,
    caller: Caller,
  ): Promise<Reply> {
    const callable = callableFor(provider, method, subject);
    const resolution = { view: this.view(caller.principal), subject, callable, resolveAgain: () => callable };
    return this.#options.pipeline.run(resolution, params, caller);
  }

  /** Waits for a missing tool, prompt or resource while a server that could own it is starting or being read. */
  async #waitForArrival(
    principal: Principal,
    { category, name }: Subject,
    find: (view: View) => unknown,
  ): Promise<View> {
    const feature = category === "tool_call" ? "tools" : (`${category}s` as const);
    const mayOwn = ({ prefix, uris, upstream }: NamespacedServer): boolean =>
      category === "resource"
        ? !uris || uris.unqualify(name) !== undefined
        : name.startsWith(prefix) || name.startsWith(defaultPrefix(upstream.id)) || mayRenameTo(upstream, name);
    const view = this.view(principal);
    const seen = view.servers;
    const waitsFor = (server: NamespacedServer): Promise<unknown>[] => {
      if (server.upstream.starting) return [server.upstream.starting];
      return seen.includes(server) ? server.upstream.pendingReads(feature, principal.id).map(({ done }) => done) : [];
    };
    const awaited = new Set(view.catalogue.servers.filter(mayOwn).flatMap(waitsFor));
    for (const wait of awaited) void wait.then(() => awaited.delete(wait));
    while (awaited.size > 0 && !find(this.view(principal))) await Promise.race(awaited);
    return this.view(principal);
  }
}
