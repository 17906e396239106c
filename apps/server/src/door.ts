import { networkInterfaces } from "node:os";
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server";
import { PosternError, type Principal, type Via } from "@postern/core";
import type { Exchange } from "@postern/mcp-endpoint";
import { bracketed, isWildcard } from "./address.js";
import type { Config } from "./config.js";
import type { Services } from "./services.js";

export const CHALLENGE = { "www-authenticate": 'Bearer realm="postern"' };

type Headed = Pick<Exchange, "header">;

/** The checks that every request over the network passes: where it was meant for, and whose key it bears. */
export class Door {
  readonly #services: Services;
  readonly #listening = new Set<string>();
  /** Almost every request names the same host, so the last one that passed is not parsed again. */
  #passed: { host: string | undefined; config: Config } | undefined;

  constructor(services: Services) {
    this.#services = services;
  }

  listeningOn(host: string): void {
    const own = Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address));
    for (const name of isWildcard(host) ? own : [host]) this.#listening.add(bracketed(name));
  }

  /** Keeps a web page from reaching the gateway under a name of the page's own. */
  checkSite(request: Headed): void {
    const { config } = this.#services;
    const [host, origin] = [request.header("host"), request.header("origin")];
    if (origin === undefined && this.#passed?.config === config && this.#passed.host === host) return;
    const { external_url, allowed_hosts } = config.api;
    const external = external_url ? [new URL(external_url).hostname] : [];
    const allowed = [...localhostAllowedHostnames(), ...this.#listening, ...external, ...allowed_hosts];
    for (const verdict of [validateHostHeader(host, allowed), validateOriginHeader(origin, allowed)]) {
      if (verdict.ok) continue;
      throw new PosternError(
        "forbidden",
        `${verdict.message}. If that name is yours, set api.external_url or api.allowed_hosts.`,
      );
    }
    this.#passed = { host, config };
  }

  /** The key's principal, or else a promise that rejects once the failure has been audited. */
  authenticate(request: Headed, via: Via): Principal | Promise<never> {
    const { keys, audit } = this.#services;
    const header = request.header("authorization") ?? "";
    const verdict = /^bearer /i.test(header) ? keys.authenticate(header.slice(7).trim()) : { rejected: "no key" };
    if (!("rejected" in verdict)) return verdict;
    const message = header ? "That key is unknown, expired or revoked." : "Send a key, as: Authorization: Bearer pst_…";
    return audit
      .recordRefusal({
        category: "auth",
        name: "sign_in",
        status: "denied",
        principal: verdict.principal,
        via,
        detail: verdict.rejected,
      })
      .then(() => Promise.reject(new PosternError("unauthenticated", message)));
  }

  /** Authenticates, and only then reads the body. A key that stops working while that arrives is turned away. */
  async admit<Body>(request: Headed, via: Via, read: () => Promise<Body>): Promise<[Principal, Body]> {
    const { keys } = this.#services;
    const { endings } = keys;
    const principal = this.authenticate(request, via);
    if (principal instanceof Promise) return principal;
    const body = await read();
    return [keys.endings === endings ? principal : await this.authenticate(request, via), body];
  }
}
