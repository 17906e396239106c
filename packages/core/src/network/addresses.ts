import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";

/** A host name's addresses. */
export type Resolver = (hostname: string) => Promise<string[]>;

export const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** A test for being in any of these subnets. IPv4 ranges also match in their IPv4-mapped and NAT64 forms. */
function ranges(...subnets: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const [network = "", bits] of subnets.map((subnet) => subnet.split("/"))) {
    list.addSubnet(network, Number(bits), familyOf(network));
    if (isIP(network) === 4) list.addSubnet(`64:ff9b::${network}`, 96 + Number(bits), "ipv6");
  }
  return (address) => list.check(address, familyOf(address));
}

/** Link-local ranges, and the other addresses at which clouds serve a machine's own credentials. */
export const isLinkLocal = ranges("169.254.0.0/16", "fe80::/10", "fd00:ec2::/32", "100.100.100.200/32");
export const isPrivate = ranges(
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
  "::/96",
  "fc00::/7",
  "fec0::/10",
  "ff00::/8",
);

/** Names that no public DNS has: a single label, or a suffix that is kept or commonly used for private networks. */
export const PRIVATE_NAME = /^[^.]+\.?$|\.(?:internal|intranet|local|localdomain|lan|corp|home|arpa|svc)\.?$/;
