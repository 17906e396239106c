import { useSyncExternalStore } from "react";

/** Pages live in the fragment, where they can't collide with the gateway's own paths: `#/audit?status=error`. */
export const href = (...steps: (string | number)[]): string => `#/${steps.map(encodeURIComponent).join("/")}`;

/** An address with filters, such as `withParams(href("audit"), { q: "wipe" })`. Empty ones are left out. */
export function withParams(address: string, params: Record<string, string | undefined>): string {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value) as string[][]));
  return query ? `${address}?${query}` : address;
}

/** With `replace`, Back skips the address that is left. */
export function navigate(address: string, { replace = false } = {}): void {
  if (address === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

export const go = (...steps: (string | number)[]): void => navigate(href(...steps));

function subscribe(onChange: () => void): () => void {
  addEventListener("hashchange", onChange);
  return () => removeEventListener("hashchange", onChange);
}

const currentPath = (): string => location.hash.slice(1).split("?")[0] || "/";
const currentQuery = (): string => /\?.*/.exec(location.hash)?.[0] ?? "";

/** The page's path, still percent-encoded. */
export const usePath = (): string => useSyncExternalStore(subscribe, currentPath);

/** Unlike decodeURIComponent, this does not throw on a malformed escape. */
export const decodeStep = (step: string): string =>
  new URLSearchParams(`step=${step.replace(/[+&]/g, encodeURIComponent)}`).get("step") ?? "";

type SetAddress<Name extends string> = (
  changes: Partial<Record<Name, string>>,
  options?: { replace?: boolean },
) => void;

const isPage = (name: string): boolean => /(^|_)page$/.test(name);

/**
 * Filters, searches, tabs and pages, kept in the address so that they survive Back and a reload. A value that equals
 * its default is left out. Changing anything but a page (`page` or `…_page`) returns every list to its first page.
 */
export function useAddress<Name extends string>(
  defaults: Record<Name, string>,
): [Record<Name, string>, SetAddress<Name>] {
  const params = new URLSearchParams(useSyncExternalStore(subscribe, currentQuery));
  const values = Object.entries<string>(defaults).map(([name, fallback]) => [name, params.get(name) ?? fallback]);
  const set: SetAddress<Name> = (changes, options) => {
    const keepsPages = Object.keys(changes).some(isPage);
    const next = new URLSearchParams(
      [...new URLSearchParams(currentQuery())].filter(([name]) => keepsPages || !isPage(name)),
    );
    for (const [name, value] of Object.entries(changes) as [Name, string | undefined][]) {
      if (value === undefined || value === defaults[name]) next.delete(name);
      else next.set(name, value);
    }
    navigate(`#${currentPath()}${String(next) && `?${next}`}`, options);
  };
  return [Object.fromEntries(values), set];
}
