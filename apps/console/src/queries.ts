import type { SessionView } from "@postern/server/operations";
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { ApiError, call, type InputOf, type OperationName, type OutputOf, routeOf } from "./api";

const SESSION = ["session"];

/** Goes to the sign-in page if the error shows that the session has ended. */
export function onError(error: Error): void {
  // Rotating one's own key ends the session, and begins another.
  if (client.isMutating({ mutationKey: ["keys.rotate"] })) return;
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

/** Sets who is signed in, and clears the cache so that nothing one caller saw is shown to the next. */
export function setSession(session: SessionView): void {
  client.removeQueries({ queryKey: ["operation"] });
  client.setQueryData(SESSION, session);
}

export function can(name: OperationName): boolean {
  return caller()?.scopes.some((scope) => scope === "admin" || routeOf(name).scopes.includes(scope)) ?? false;
}

interface ReadOptions {
  /** Milliseconds between refetches. */
  every?: number | false;
  enabled?: boolean;
  /** Keeps showing the previous data while a changed input is being fetched. */
  keep?: boolean;
}

/** Queries an operation, if the signed-in key may run it. */
export function useRead<Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
  { every = false, enabled = true, keep = false }: ReadOptions = {},
): UseQueryResult<OutputOf<Name>> {
  return useQuery({
    queryKey: ["operation", caller()?.name, name, input],
    queryFn: () => call(name, input),
    refetchInterval: every,
    enabled: enabled && can(name),
    placeholderData: keep ? keepPreviousData : undefined,
  });
}
