import { isIP } from "node:net";
import { hostname } from "node:os";
import { messageOf, PosternError } from "@postern/core";
import { canonicalHost } from "@postern/core/network";
import type { LaunchSpec } from "@postern/mcp-manager/launchers";
import type { Layout } from "../layout.js";
import type { CommandLine } from "../mechanisms/mechanism.js";
import { answerQuery } from "./dns.js";
import { Egress, type EgressOptions } from "./egress.js";
import type { Interception } from "./interception.js";
import { openLoopbackProxy } from "./loopback-proxy.js";
import { openNamespace } from "./namespace.js";
import { LISTENER } from "./netlink.js";
import { VirtualAddresses } from "./virtual-addresses.js";

/** A strict process's network. */
export interface Network {
  /** What it changes in the process's layout. */
  layout: Partial<Pick<Layout, "network" | "files" | "loopbackPorts">>;
  env: Record<string, string>;
  /** Runs a mechanism's command in this network. */
  enter(command: CommandLine): CommandLine;
  close(): Promise<void>;
}

const REMEDY =
  "It needs Perl, util-linux 2.36 or later, nf_tables, and user namespaces (on Ubuntu, set the sysctl " +
  'kernel.apparmor_restrict_unprivileged_userns to 0). Or else set sandbox = "standard", which does not limit the network';

async function inNamespace({ profile }: LaunchSpec, egress: Egress): Promise<Network> {
  const addresses = new VirtualAddresses(profile?.hosts ?? []);
  const namespace = await openNamespace(addresses.diversions(), {
    connection: (socket) =>
      egress.accept(socket, { host: addresses.hostAt(socket.localAddress ?? ""), port: socket.localPort ?? 0 }),
    refused: (address, port) => egress.refusals.unlisted({ host: addresses.hostAt(address), port }),
    query: (query) =>
      answerQuery(query, (name, wantsAddress) => {
        const host = canonicalHost(name);
        if (!host || isIP(host)) return undefined;
        const address = addresses.addressOf(host);
        if (!address && wantsAddress) egress.refusals.unlisted({ host });
        return address;
      }),
  });
  // Many programs look up their own machine's name as they start.
  const machine = canonicalHost(hostname());
  const alias = machine && !addresses.addressOf(machine) ? ` ${machine}` : "";
  const files = {
    "/etc/hosts": `127.0.0.1 localhost${alias}\n::1 localhost\n`,
    "/etc/resolv.conf": `nameserver ${LISTENER[4]}\nsearch .\n`,
    "/etc/nsswitch.conf": "hosts: files dns\n",
  };
  return { ...namespace, layout: { network: "inherited", files }, env: {} };
}

/** Seatbelt can't divert a connection, but it can allow ports of loopback: a proxy's, and those that are listed. */
async function behindProxy({ profile }: LaunchSpec, egress: Egress): Promise<Network> {
  const { url, port, close } = await openLoopbackProxy(egress);
  const listed = (profile?.hosts ?? []).flatMap(({ host, port }) =>
    host === "localhost" ? (port ?? ("*" as const)) : [],
  );
  const variables = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: "" });
  const env = Object.fromEntries(
    variables.flatMap(([name, value]) => [name, name.toLowerCase()].map((each) => [each, value])),
  );
  return {
    layout: { loopbackPorts: [port, ...listed] },
    env: { ...env, NODE_USE_ENV_PROXY: "1" },
    enter: (command) => command,
    close: async () => close(),
  };
}

/** Makes the network in which a process reaches its `hosts` and nothing else. */
export async function openNetwork(
  spec: LaunchSpec,
  interception: Interception,
  options: EgressOptions,
): Promise<Network> {
  const egress = new Egress(spec, interception, options);
  try {
    const network = await (process.platform === "linux" ? inNamespace : behindProxy)(spec, egress);
    return { ...network, close: () => network.close().then(() => egress.close()) };
  } catch (error) {
    const fault = `this machine can't make the network of a "strict" sandbox (${messageOf(error)}). ${REMEDY}`;
    if (spec.profile?.hosts?.length) throw new PosternError("upstream_failed", fault);
    // With no hosts to reach, the mechanism's own empty network will do.
    spec.log?.(`Its refused connections are not logged, since ${fault}`);
    return { layout: {}, env: {}, enter: (command) => command, close: async () => {} };
  }
}
