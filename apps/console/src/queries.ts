import type { SessionView } from "@postern/server/operations";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import type { ComponentType } from "react";
import { ApiError, call, type InputOf, type OperationName, type OutputOf, routeOf, session } from "./api";
import { resetStores } from "./store";

const SESSION = ["session"];
const REFRESH_MS = 5000;
const otherTabs = new BroadcastChannel("session");
otherTabs.onmessage = () => client.invalidateQueries({ queryKey: SESSION });

/** Rotating one's own key ends the session, and begins another. */
const isRotating = (): boolean => client.isMutating({ mutationKey: ["keys.rotate"] }) > 0;

/** Goes to the sign-in page if the error shows that the session has ended. */
export function onError(error: Error): void {
  if (isRotating()) return;
  if (error instanceof ApiError && error.code === "unauthenticated" && caller())
    void client.invalidateQueries({ queryKey: SESSION });
}

export const client: QueryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  queryCache: new QueryCache({ onError }),
  // A write may affect any query, so all are invalidated. Only those on the screen are refetched.
  mutationCache: new MutationCache({
    onError,
    onSettled: () => void client.invalidateQueries({ queryKey: ["operation"] }),
  }),
});

/** Resolves once what is on the screen has been read again after a write. */
export const refreshed = (): Promise<void> =>
  client.refetchQueries({ queryKey: ["operation"], type: "active" }, { cancelRefetch: false });

export const caller = (): SessionView["caller"] => client.getQueryData<SessionView>(SESSION)?.caller ?? null;

/** Drops all that one caller saw before the next is shown anything. Drafts outlast an expired session, for their author. */
function forgetUnlessSame({ caller: next }: SessionView): void {
  if (next?.name === caller()?.name) return;
  client.removeQueries({ queryKey: ["operation"] });
  client.getMutationCache().clear();
  if (next && sessionStorage.getItem("author") !== next.name) {
    sessionStorage.clear();
    sessionStorage.setItem("author", next.name);
  }
  resetStores();
}

/** Sets who is signed in, after signing in or out here. */
export function setSession(next: SessionView): void {
  void client.cancelQueries({ queryKey: SESSION });
  if (!next.caller) sessionStorage.clear();
  forgetUnlessSame(next);
  client.setQueryData(SESSION, next);
  otherTabs.postMessage("changed");
}

/** Who is signed in. It follows a change of scopes, and a sign-in in another tab. */
export function useSession(): UseQueryResult<SessionView> {
  return useQuery({
    queryKey: SESSION,
    refetchInterval: 3 * REFRESH_MS,
    async queryFn({ signal }) {
      const next = await session("GET");
      const known = client.getQueryData<SessionView>(SESSION);
      if (known && (signal.aborted || isRotating())) return known;
      forgetUnlessSame(next);
      return next;
    },
  });
}

/** Wraps a function so that it does nothing once someone else, or nobody, is signed in. */
export function forThisCaller<Args extends unknown[]>(run: (...args: Args) => unknown): (...args: Args) => unknown {
  const name = caller()?.name;
  return (...args) => name === caller()?.name && run(...args);
}

export function can(name: OperationName): boolean {
  return caller()?.scopes.some((scope) => scope === "admin" || routeOf(name).scopes.includes(scope)) ?? false;
}

export interface ReadOptions {
  /** Milliseconds between refetches while the tab is visible. By default 5,000. */
  every?: number | false;
  enabled?: boolean;
  /** Keeps showing the previous data while a changed input is being fetched. */
  keep?: boolean;
}

/** Queries an operation, if the signed-in key may run it: at intervals, on coming back to the tab, and after any write. */
export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { every = REFRESH_MS, enabled = true, keep = false }: ReadOptions = {},
): UseQueryResult<OutputOf<Name>> {
  return useQuery({
    queryKey: ["operation", caller()?.name, name, input],
    queryFn: () => call(name, input),
    refetchInterval: every,
    enabled: enabled && can(name),
    placeholderData: keep ? keepPreviousData : undefined,
  });
}

/** Loads a component's code when it is first needed. React's `lazy` would keep its fallback up for 300 ms at least. */
export function useComponent<Props>(
  name: string,
  load: () => Promise<{ default: ComponentType<Props> }>,
): UseQueryResult<ComponentType<Props>> {
  return useQuery({
    queryKey: ["component", name],
    queryFn: async () => (await load()).default,
    staleTime: Infinity,
    structuralSharing: false,
  });
}
