import type { Duplex, Transform } from "node:stream";

function forward(from: Duplex, to: Duplex, filter?: Transform): void {
  const output = filter ? from.pipe(filter) : from;
  const endAfterOutput = (): void => void to.end(() => to.destroy());
  const onClose = (): void => {
    if (!from.readableEnded) to.destroy();
    else if (output.readableEnded) endAfterOutput();
    else output.once("end", endAfterOutput);
  };
  if (from.destroyed) return onClose();
  from.once("close", onClose);
  output.pipe(to);
}

/** Joins two connections, with half-close. What the server sends goes through `filter`. */
export function splice(client: Duplex, server: Duplex, filter?: Transform): void {
  filter?.on("error", () => server.destroy());
  forward(client, server);
  forward(server, client, filter);
}
