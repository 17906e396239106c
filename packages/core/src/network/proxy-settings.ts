import { BlockList, isIP } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { PosternError } from "../errors.js";

export interface ProxyServer {
  /** Without its user and password, so that it may be shown. */
  url: URL;
  /** Headers to send to the proxy with each request. */
  headers: Record<string, string>;
}

interface Variable {
  name: string;
  value: string;
}

/** Loopback hosts always bypass the proxy, which would resolve them to its own machine. */
const LOOPBACK = "localhost 127.0.0.0/8 0.0.0.0 ::1 ::";

/** Lower case comes first, and an empty variable counts as unset, as in curl. */
function variable(lower: string): Variable | undefined {
  for (const name of [lower, lower.toUpperCase()]) {
    const value = process.env[name]?.trim();
    if (value) return { name, value };
  }
  return undefined;
}

/** A URL's host as sockets take it: an IPv6 address has no brackets. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, "");

export const portOf = ({ port, protocol }: URL): string => port || (protocol === "https:" ? "443" : "80");

function inRange(address: string, range: string): boolean {
  const [network = "", bits] = range.split("/");
  const familyOf = (ip: string): "ipv4" | "ipv6" => (isIP(ip) === 6 ? "ipv6" : "ipv4");
  const maxBits = isIP(network) === 6 ? 128 : 32;
  const prefix = bits ? Number(bits) : maxBits;
  if (!isIP(network) || !Number.isInteger(prefix) || prefix < 0 || prefix > maxBits) return false;
  const list = new BlockList();
  list.addSubnet(network, prefix, familyOf(network));
  return list.check(address, familyOf(address));
}

/** Whether a list in the form of NO_PROXY covers a URL. */
function isListed(url: URL, list: string): boolean {
  const host = hostOf(url).replace(/\.$/, "");
  return (list.toLowerCase().match(/[^\s,]+/g) ?? []).some((entry) => {
    const [, name = entry, port] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
    if (port && port !== portOf(url)) return false;
    if (name === "*") return true;
    return isIP(host) ? inRange(host, name) : `.${host}`.endsWith(`.${name.replace(/^\*?\.|\.$/g, "")}`);
  });
}

/** A proxy variable as a URL. Its scheme is optional, and people often leave its password unescaped. */
export function proxyUrl(value: string): URL | null {
  const [, scheme = "http", userInfo = "", address] = /^(?:([a-z\d]+):\/\/)?(?:(.*)@)?(.*)$/is.exec(value.trim()) ?? [];
  const url = URL.parse(`${scheme}://${address}`);
  const [user = "", ...password] = userInfo.split(":");
  const escaped = (text: string): string => text.replace(/%(?![\da-f]{2})/gi, "%25");
  return url && Object.assign(url, { username: escaped(user), password: escaped(password.join(":")) });
}

function settingFor(target: URL): Variable | undefined {
  const own = variable(target.protocol === "https:" ? "https_proxy" : "http_proxy");
  const setting = own ?? variable("all_proxy");
  if (!setting || isListed(target, `${LOOPBACK} ${variable("no_proxy")?.value ?? ""}`)) return undefined;
  // ALL_PROXY often names a SOCKS proxy meant for other programs, so that is ignored rather than an error.
  return !own && /^socks/i.test(setting.value) ? undefined : setting;
}

/** Whether the environment gives a proxy for a URL. */
export const isProxied = (target: URL): boolean => settingFor(target) !== undefined;

/** The proxy for a URL, if it has one. Throws `unavailable` if it can't be used. */
export function proxyFor(target: URL): ProxyServer | undefined {
  const setting = settingFor(target);
  if (!setting) return undefined;
  const url = proxyUrl(setting.value);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new PosternError(
      "unavailable",
      `${setting.name} is not the address of an HTTP proxy. Set it to http://HOST:PORT, or add ${target.hostname} to NO_PROXY`,
    );
  }
  const credentials = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
  return {
    url: new URL(url.origin),
    headers: url.username || url.password ? { "proxy-authorization": `Basic ${credentials}` } : {},
  };
}
