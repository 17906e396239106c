import { PosternError, type Principal } from "@postern/core";

/** The servers and tools that one principal is granted. */
interface Granted {
  servers: readonly { upstream: { id: string } }[];
  tools: readonly { toolkit?: unknown; names: readonly string[] }[];
}

/** A person may connect an account only at a server, or a toolkit (whose name begins with "@"), that they are granted. */
export function isTargetGranted({ name }: { name: string }, { servers, tools }: Granted): boolean {
  if (!name.startsWith("@")) return servers.some(({ upstream }) => upstream.id === name);
  return tools.some(({ toolkit, names }) => toolkit && names.some((each) => each.startsWith(`${name}/`)));
}

/** A link to connect an account works only for the person it was made for, so a forwarded link is harmless. */
export function checkLinkOwner(link: { user: string }, { user }: Principal): void {
  if (user !== link.user)
    throw new PosternError("forbidden", "This link was made for someone else, so nothing was connected.");
}
