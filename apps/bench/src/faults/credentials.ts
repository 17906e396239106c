// Makes and revokes keys and access tokens while the gateway is being killed, and checks what it acknowledged.
import type { RunningPostern } from "../harness/postern.js";
import { mcp, Refusal, send } from "../harness/rpc.js";
import { signIn, signOut } from "../harness/sign-in.js";

type Gateway = Pick<RunningPostern, "url" | "key">;

export async function createKey({ url, key }: Gateway, name: string): Promise<string> {
  const body = { name, scopes: ["tools:call"], tools: ["*"] };
  return JSON.parse(await send(`${url}/api/v1/keys`, key, { body })).key;
}

export class Credentials {
  /** Whether each key or token must work. One whose revocation got no answer is left out. */
  readonly #expected = new Map<string, boolean>();
  readonly #gateway: Gateway;
  #made = 0;

  constructor(gateway: Gateway) {
    this.#gateway = gateway;
  }

  get acknowledged(): number {
    return this.#expected.size;
  }

  /** Makes a key and signs a client in with it. Then, in turn, keeps both, revokes the key, or signs the client out. */
  async change(): Promise<void> {
    const { url, key: admin } = this.#gateway;
    const turn = this.#made++;
    const key = await createKey(this.#gateway, `key-${turn}`);
    this.#expected.set(key, true);
    const tokens = await signIn(url, key);
    this.#expected.set(tokens.access_token, true);
    if (turn % 3 === 1) await this.#end([tokens.access_token], signOut(url, tokens));
    if (turn % 3 === 2)
      await this.#end([key, tokens.access_token], send(`${url}/api/v1/keys/key-${turn}`, admin, { method: "DELETE" }));
  }

  async #end(bearers: string[], revocation: Promise<unknown>): Promise<void> {
    for (const bearer of bearers) this.#expected.delete(bearer);
    await revocation;
    for (const bearer of bearers) this.#expected.set(bearer, false);
  }

  async faults(): Promise<string[]> {
    const faults: string[] = [];
    for (const [bearer, shouldWork] of this.#expected) {
      const works = await mcp(`${this.#gateway.url}/mcp`, bearer, "server/discover").then(
        () => true,
        (error: unknown) => (error instanceof Refusal && error.status === 401 ? false : Promise.reject(error)),
      );
      if (works !== shouldWork) faults.push(`A key or token that was ${works ? "revoked works" : "made is lost"}.`);
    }
    return faults;
  }
}
