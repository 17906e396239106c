import { fail } from "./failure.js";

/** A scheme, any plain user and password, the host, and any port. */
const URL_START = /^[a-z][a-z\d+.-]*:\/\/(?:[\w.~%!$&'()*+,=:-]*@)?([\w.-]+|\[[\da-f:.]+\])(?::\d*)?(?:[/?#]|$)/i;
const HOST_NAME = /^[\w-]+(?:\.[\w-]+)*$/;
const MAX_HOST_CHARS = 254;

/** `%` and `!` are left out of the local part, since some mail servers forward such an address to another domain. */
const MAILBOX = /^[\w.#$&'*+/=?^`{|}~-]+@([a-z\d.-]+)$/i;
/** A display name has nothing that a careless parser could take for an address or a separator. */
const NAMED_MAILBOX = /^(?:"[^"<>@,;:\\()]*" *|[^"<>@,;:\\()]*)<([^<>]*)>$/;
/** The longest line of a mail header. */
const MAX_ADDRESS_CHARS = 998;

function plainName(host: string): string {
  const name = (host.endsWith(".") ? host.slice(0, -1) : host).toLowerCase();
  return name.length <= MAX_HOST_CHARS && HOST_NAME.test(name) ? name : fail("got a malformed host name");
}

/** A URL's host, in lower case and without a port or final dot. Fails wherever two URL parsers could disagree. */
export function hostOf(url: string): string {
  const written = /[\\\p{Cc}]/u.test(url) ? undefined : URL_START.exec(url)?.[1];
  if (written === undefined || written.length > MAX_HOST_CHARS || !URL.canParse(`http://${written}`))
    fail("needs an unambiguous URL, such as https://example.com/page");
  const { hostname } = new URL(`http://${written}`);
  if (hostname.startsWith("[")) return hostname;
  // Only some parsers read 0x7f.1 or 2130706433 as 127.0.0.1.
  if (hostname !== written.toLowerCase()) fail("got an IP address in an unusual form");
  return plainName(hostname);
}

/** The domain of one mail address, in lower case. Fails on several addresses, and on one that could be misread. */
export function domainOf(address: string): string {
  // An encoded word (RFC 2047) could decode to another address.
  const text = address.length > MAX_ADDRESS_CHARS || /=\?|\p{Cc}/u.test(address) ? "" : address.trim();
  const domain = MAILBOX.exec(text.endsWith(">") ? (NAMED_MAILBOX.exec(text)?.[1] ?? "") : text)?.[1];
  return plainName(domain ?? fail("needs one unambiguous address, such as ann@example.com or Ann <ann@example.com>"));
}
