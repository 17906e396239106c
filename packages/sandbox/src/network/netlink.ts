import { isIP } from "node:net";

/** The destinations that begin with `prefix`, on one port or on all. */
export interface Diversion {
  /** The leading bytes of an address. */
  prefix: Buffer;
  family: 4 | 6;
  port: number | undefined;
  /** Whether a socket of the process's own that listens there comes first. */
  isLoopback: boolean;
}

/** Netlink messages to send at once. Only the last asks for an acknowledgement, so the first reply is the outcome. */
export interface NetlinkRequest {
  protocol: number;
  bytes: Buffer;
  /** What it needs of the kernel, for an error. Undefined if it may fail, as all of IPv6 may. */
  needs: string | undefined;
}

/** Where the gateway's sockets are in the namespace. Port 2 is unassigned. */
export const LISTENER = { 4: "127.0.0.53", 6: "100::53", port: 2 } as const;
/** getaddrinfo gives no IPv4 address to a program that asks with AI_ADDRCONFIG, unless it has one beside loopback. */
const OWN_ADDRESS = "192.0.0.8";

// From linux/netlink.h, rtnetlink.h and netfilter/nf_tables.h.
const [NETLINK_ROUTE, NETLINK_NETFILTER] = [0, 12];
const [REQUEST, ACK, CREATE, APPEND] = [1, 4, 0x400, 0x800];
const [RTM_NEWLINK, RTM_NEWADDR, RTM_NEWROUTE] = [16, 20, 24];
const [BATCH_BEGIN, BATCH_END, NEW_TABLE, NEW_CHAIN, NEW_RULE] = [16, 17, 0xa00, 0xa03, 0xa06];
const [IFF_UP, IFA_LOCAL, RTA_OIF, TABLE_LOCAL, PROTOCOL_BOOT, SCOPE_HOST, RTN_LOCAL] = [1, 2, 4, 255, 3, 254, 2];
const [NETWORK_HEADER, TRANSPORT_HEADER, META_L4PROTO, SOCKET_TRANSPARENT, PREROUTING, ACCEPT] = [1, 2, 16, 0, 0, 1];
const [SUBSYSTEM_NFTABLES, NESTED, TCP, LOOPBACK_INDEX] = [10, 0x8000, 6, 1];
const FAMILY = { 4: 2, 6: 10 } as const;
/** Keeps a batch well within a socket's send buffer. */
const RULES_PER_BATCH = 100;

export function bytesOf(address: string): Buffer {
  if (isIP(address) === 4) return Buffer.from(address.split(".").map(Number));
  const [head = [], tail = []] = address.split("::").map((part) => part.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex");
}

export function bigEndian(value: number, size = 4): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

const native = (value: number, size = 4): Buffer => bigEndian(value, size).reverse();
const text = (value: string): Buffer => Buffer.from(`${value}\0`);

function attribute(type: number, value: Buffer | Buffer[]): Buffer {
  const [body, flags] = Array.isArray(value) ? [Buffer.concat(value), NESTED] : [value, 0];
  const bytes = Buffer.allocUnsafe((body.length + 7) & ~3).fill(0);
  bytes.writeUInt16LE(body.length + 4, 0);
  bytes.writeUInt16LE(type | flags, 2);
  bytes.set(body, 4);
  return bytes;
}

/** Attributes numbered from 1, as nf_tables numbers them. */
const attributes = (...values: (number | Buffer | Buffer[] | undefined)[]): Buffer[] =>
  values.flatMap((value, index) =>
    value === undefined ? [] : attribute(index + 1, typeof value === "number" ? bigEndian(value) : value),
  );

function message(type: number, flags: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([native(body.length + 16), native(type, 2), native(REQUEST | flags, 2), Buffer.alloc(8), body]);
}

const expression = (name: string, ...values: Parameters<typeof attributes>): Buffer =>
  attribute(1, attributes(text(name), attributes(...values)));
const equals = (value: Buffer): Buffer => expression("cmp", 1, 0, attributes(value));
const load = (register: number, value: Buffer): Buffer => expression("immediate", register, attributes(value));
const accept = expression("immediate", 0, attributes(undefined, attributes(ACCEPT)));

const isTcp = Buffer.concat([expression("meta", 1, META_L4PROTO), equals(Buffer.of(TCP))]);
const isOwnSocket = Buffer.concat([expression("socket", SOCKET_TRANSPARENT, 1), equals(Buffer.of(0))]);
const divert = (family: 4 | 6): Buffer =>
  Buffer.concat([
    load(1, bytesOf(LISTENER[family])),
    load(2, bigEndian(LISTENER.port, 2)),
    expression("tproxy", FAMILY[family], 1, 2),
  ]);
const DIVERT = { 4: divert(4), 6: divert(6) };

/** `tcp, ip daddr PREFIX [, dport PORT] tproxy to LISTENER`, after `... socket transparent 0 accept` for loopback. */
function rulesFor({ prefix, family, port, isLoopback }: Diversion): Buffer[][] {
  const matches = [
    isTcp,
    ...[expression("payload", 1, NETWORK_HEADER, family === 4 ? 16 : 24, prefix.length), equals(prefix)],
    ...(port ? [expression("payload", 1, TRANSPORT_HEADER, 2, 2), equals(bigEndian(port, 2))] : []),
  ];
  return [...(isLoopback ? [isOwnSocket] : []), DIVERT[family]].map((action) => [...matches, action, accept]);
}

function batchesFor(family: 4 | 6, diversions: readonly Diversion[]): Buffer[] {
  const [name, header] = [text("postern"), Buffer.of(FAMILY[family], 0, 0, 0)];
  const edge = (type: number): Buffer => message(type, 0, Buffer.of(0, 0), bigEndian(SUBSYSTEM_NFTABLES, 2));
  const rules = diversions.filter((each) => each.family === family).flatMap(rulesFor);
  return Array.from({ length: Math.ceil(rules.length / RULES_PER_BATCH) }, (_, batch) => {
    const chain = attributes(name, undefined, name, attributes(PREROUTING, 0));
    const added = rules
      .slice(batch * RULES_PER_BATCH, (batch + 1) * RULES_PER_BATCH)
      .map((rule, index, { length }) =>
        message(
          NEW_RULE,
          CREATE | APPEND | (index === length - 1 ? ACK : 0),
          header,
          ...attributes(name, name, undefined, rule),
        ),
      );
    const first = [
      message(NEW_TABLE, CREATE, header, ...attributes(name)),
      message(NEW_CHAIN, CREATE, header, ...chain),
    ];
    return Buffer.concat([edge(BATCH_BEGIN), ...(batch === 0 ? first : []), ...added, edge(BATCH_END)]);
  });
}

/**
 * What turns an empty network namespace into a strict process's network. Every address is routed to loopback, where the
 * kernel refuses a connection unless it is diverted to the gateway's listener. That sees the address that was asked for.
 */
export function setupRequests(diversions: readonly Diversion[]): NetlinkRequest[] {
  const lo = native(LOOPBACK_INDEX);
  const route = (needs: string | undefined, type: number, ...parts: Buffer[]): NetlinkRequest => ({
    protocol: NETLINK_ROUTE,
    bytes: message(type, ACK | CREATE, ...parts),
    needs,
  });
  return [
    route("loopback", RTM_NEWLINK, native(0), lo, native(IFF_UP), native(IFF_UP)),
    route("an address", RTM_NEWADDR, Buffer.of(FAMILY[4], 32, 0, 0), lo, attribute(IFA_LOCAL, bytesOf(OWN_ADDRESS))),
    ...([4, 6] as const).flatMap((family) => {
      const needs = (what: string): string | undefined => (family === 4 ? what : undefined);
      const everywhere = Buffer.of(FAMILY[family], 0, 0, 0, TABLE_LOCAL, PROTOCOL_BOOT, SCOPE_HOST, RTN_LOCAL);
      return [
        route(needs("a route"), RTM_NEWROUTE, everywhere, native(0), attribute(RTA_OIF, lo)),
        ...batchesFor(family, diversions).map((bytes) => ({
          protocol: NETLINK_NETFILTER,
          bytes,
          needs: needs("the kernel modules nf_tables, nft_tproxy and nft_socket"),
        })),
      ];
    }),
  ];
}
