// Preloaded into a peer that has no setting for its address and would listen on every interface.
import dns from "node:dns";
import { Server } from "node:net";

const ADDRESS = "127.0.0.1";
const { listen } = Server.prototype;

/** Given a host, Node binds only after a lookup, and a peer that gave none may read its port at once. */
function lookupAtOnce(_: string, ...rest: unknown[]): void {
  const found = rest.at(-1) as (error: null, ...answer: unknown[]) => void;
  if (Object(rest[0]).all) found(null, [{ address: ADDRESS, family: 4 }]);
  else found(null, ADDRESS, 4);
}

Server.prototype.listen = function (this: Server, port: unknown, ...rest: unknown[]): Server {
  // A port that comes from the environment is a string of digits.
  const isPort = typeof port === "number" || (typeof port === "string" && /^\d+$/.test(port));
  if (!isPort) throw new Error("Can't keep this server on loopback: it was not given a plain port.");
  const { lookup } = dns;
  Object.assign(dns, { lookup: lookupAtOnce });
  try {
    return Reflect.apply(listen, this, [
      Number(port),
      ADDRESS,
      rest.find((argument) => typeof argument === "function"),
    ]);
  } finally {
    Object.assign(dns, { lookup });
  }
};
