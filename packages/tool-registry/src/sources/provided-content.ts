import { PosternError, type Principal } from "@postern/core";
import { isObject, Json, LISTS, type ListKind } from "@postern/mcp-wire";
import { type Subject, unknown } from "../catalogue/resolve.js";
import type { Callable } from "../catalogue/tool.js";
import type { ContentProvider } from "./tool-source.js";

type OnFailure = (thrown: unknown) => void;

/** Undefined if the provider fails, so that one failure can't hide what the other providers offer. */
async function askProvider<T>(ask: () => T | Promise<T>, onFailure: OnFailure): Promise<T | undefined> {
  try {
    return await ask();
  } catch (thrown) {
    return void onFailure(thrown);
  }
}

/** The provider that has a prompt or resource, if any does. */
export async function ownerOf(
  providers: readonly ContentProvider[],
  principal: Principal,
  { category, name }: Subject,
  onFailure: OnFailure,
): Promise<ContentProvider | undefined> {
  const kind = category === "prompt" ? "prompts" : "resources";
  const owns = async (provider: ContentProvider): Promise<boolean> =>
    provider.owns?.(principal, kind, name) ??
    (await provider.list(principal, kind)).some((item) => item[LISTS[kind].id] === name);
  for (const provider of providers) if (await askProvider(() => owns(provider), onFailure)) return provider;
  return undefined;
}

/** One request to a provider, as something that the pipeline can run. */
export function callableFor(provider: ContentProvider, method: string, subject: Subject): Callable {
  return {
    name: subject.name,
    effects: ["read"],
    trust: provider.trust ?? "external",
    isList: method.endsWith("/list"),
    async invoke(params, { principal, cancellation }) {
      if (method === "completion/complete") return { result: Json.of({ completion: { values: [] } }) };
      const result = await cancellation.race(Promise.resolve(provider.request(principal, method, params.value)));
      if (isObject(result)) return { result: Json.of(result) };
      if (result)
        throw new PosternError("upstream_failed", `A source's request() must return the result of ${method}.`);
      throw subject.category === "prompt" || method === "resources/read"
        ? unknown(subject)
        : new PosternError("not_found", `Nothing is served at ${subject.name.slice(0, 500)}`);
    },
  };
}

/** All that these providers list for a principal. */
export async function listProvided(
  providers: readonly ContentProvider[],
  principal: Principal,
  kind: ListKind,
  onFailure: OnFailure,
): Promise<Json> {
  const lists = providers.map((provider) => askProvider(() => provider.list(principal, kind), onFailure));
  return Json.of((await Promise.all(lists)).flatMap((list) => list ?? []));
}

/** Joins two JSON arrays, of which the second is already bytes. */
export function prepend({ text }: Json, list: Uint8Array): Uint8Array {
  if (text === "[]") return list;
  return Buffer.concat([Buffer.from(text.slice(0, -1) + (list.length > "[]".length ? "," : "")), list.subarray(1)]);
}
