// Preloaded into a peer that has no setting for its address and would listen on every interface.
import { Server } from "node:net";

const listen = Server.prototype.listen;

Server.prototype.listen = function (this: Server, port: unknown, ...rest: unknown[]): Server {
  if (typeof port !== "number") throw new Error("Can't keep this server on loopback: it was not given a plain port.");
  return Reflect.apply(listen, this, [port, "127.0.0.1", rest.find((argument) => typeof argument === "function")]);
};
