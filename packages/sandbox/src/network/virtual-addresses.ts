import { isIP } from "node:net";
import { canonicalHost, coversHost, type HostPattern } from "@postern/core/network";
import { bytesOf, type Diversion } from "./netlink.js";

/**
 * Names get addresses in 11.0.0.0/8, which serves nothing public. A private range would not do: a server that guards
 * itself against SSRF would refuse all its hosts.
 */
const NETWORK = 11;
/** Beyond this, a wildcard's oldest name gives up its address. */
const MAX_NAMES_PER_PATTERN = 4000;

/** The names of one pattern, which have the addresses 11.NUMBER.x.y and so share their ports. */
interface Block {
  host: string;
  number: number;
  issued: number;
}

/** Gives each allowed name an address of its own, by which a connection then tells the name that it is for. */
export class VirtualAddresses {
  readonly #hosts: readonly HostPattern[];
  /** The most specific first. */
  readonly #blocks: Block[];
  readonly #addresses = new Map<string, string>();
  readonly #names = new Map<string, string>();

  constructor(hosts: readonly HostPattern[]) {
    this.#hosts = hosts;
    const taken = hosts.flatMap(({ host }) =>
      isIP(host) === 4 && host.startsWith(`${NETWORK}.`) ? bytesOf(host)[1] : [],
    );
    const free = Array.from({ length: 256 }, (_, number) => number).filter((number) => !taken.includes(number));
    const rank = (host: string): number => (host.startsWith("*.") ? host.length : 1000);
    this.#blocks = [...new Set(hosts.map(({ host }) => host))]
      .filter((host) => !isIP(host) && host !== "localhost")
      .sort((a, b) => rank(b) - rank(a))
      .map((host, index) => ({ host, number: free[index] as number, issued: 0 }));
  }

  /** The destinations that `hosts` allows. */
  diversions(): Diversion[] {
    const ofNames = this.#blocks.flatMap(({ host, number }) => {
      const ports = new Set(this.#hosts.filter((pattern) => coversHost(pattern, host)).map(({ port }) => port));
      const prefix = Buffer.of(NETWORK, number);
      return [...ports].map((port): Diversion => ({ prefix, family: 4, port, isLoopback: false }));
    });
    const ofAddresses = this.#hosts.flatMap(({ host, port }) =>
      (host === "localhost" ? ["127.0.0.1", "::1"] : isIP(host) ? [host] : []).map(
        (address): Diversion => ({
          prefix: bytesOf(address),
          family: isIP(address) as 4 | 6,
          port,
          isLoopback: address === "::1" || address.startsWith("127."),
        }),
      ),
    );
    return [...ofNames, ...ofAddresses];
  }

  /** Undefined for a name that is not allowed on any port. */
  addressOf(name: string): string | undefined {
    if (name === "localhost") return "127.0.0.1";
    const known = this.#addresses.get(name);
    const block = known ? undefined : this.#blocks.find((each) => coversHost(each, name));
    if (!block) return known;
    const slot = block.issued++ % MAX_NAMES_PER_PATTERN;
    const address = `${NETWORK}.${block.number}.${Math.floor(slot / 250)}.${(slot % 250) + 1}`;
    this.#addresses.delete(this.#names.get(address) ?? "");
    this.#addresses.set(name, address);
    this.#names.set(address, name);
    return address;
  }

  /** The host that a process means by an address. */
  hostAt(address: string): string {
    return this.#names.get(address) ?? canonicalHost(address) ?? address;
  }
}
