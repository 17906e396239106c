import { lacksPostgres } from "@postern/testkit/postgres";
import { requestOf } from "@postern/testkit/raw-client";
import { expect, test } from "vitest";
import { sessionAt, startReplicas } from "../support/replicas.js";

test.skipIf(lacksPostgres)("a cancellation that overtakes its call drops it once, at whichever replica", async () => {
  const { a, b, runs } = await startReplicas();
  const session = await sessionAt(a, await a.key());
  const cancel = (replica, requestId) =>
    session.at(replica).http(requestOf("legacy", undefined, "notifications/cancelled", { requestId }));
  const ran = async (replica, id) => {
    const before = runs.length;
    await session.at(replica).request("tools/call", { name: "look", arguments: {} }, id);
    return runs.length > before;
  };
  // The first call is the first that `b` hears of the session.
  for (const [id, here, there] of [
    [10, a, b],
    [11, a, b],
    [12, b, a],
    [13, b, b],
  ]) {
    await cancel(here, id);
    expect([await ran(there, id), await ran(here, id), await ran(there, id)], `id ${id}`).toEqual([false, true, true]);
  }

  await ran(a, 20);
  await cancel(b, 20);
  expect([await ran(b, 20), await ran(a, 20)]).toEqual([true, true]);
});
