import { callTool, connectClient, textOf } from "@postern/testkit/clients";
import { lacksPostgres } from "@postern/testkit/postgres";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { requestOf } from "@postern/testkit/raw-client";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { describe, expect, test } from "vitest";
import { heldAs } from "../support/gated.js";
import { eventually } from "../support/relay.js";
import { startReplicas } from "../support/replicas.js";

const { request: question, answer } = QUESTIONS.elicitation;
const CALL = {
  name: "mcp__up__ask",
  _meta: { progressToken: "p", "io.modelcontextprotocol/clientCapabilities": { elicitation: { form: {} } } },
};

/** A call that is parked at `a`. Its 2025 server asks one question, and the test then answers `call` by hand. */
async function parked(limits) {
  const methods = { "tools/call": (_, { send }) => void send({ id: "q", ...question }) };
  const upstream = await rawUpstream({ tools: [tool("ask")], methods });
  const { a, b } = await startReplicas({ limits, config: { tools: { up: upstream.settings } } });
  const key = await a.key();
  const { requestState, inputRequests } = (await (await a.client("modern", key)).request("tools/call", CALL)).result;
  const retryAt = async (replica, given = answer, as = key) => {
    const params = { ...CALL, requestState, inputResponses: { [Object.keys(inputRequests)[0]]: given } };
    return (await replica.client("modern", as)).open(requestOf("modern", 2, "tools/call", params));
  };
  const [call] = upstream.calls();
  return {
    a,
    b,
    upstream,
    retryAt,
    answered: () => eventually(() => upstream.received.find(({ id }) => id === "q")),
    report: (progress) =>
      call.send({
        method: "notifications/progress",
        params: { progressToken: call.params._meta.progressToken, progress },
      }),
    finish: (text) => call.send({ id: call.id, result: said(text) }),
  };
}

describe.skipIf(lacksPostgres)("a 2026 retry that comes to another replica", () => {
  test("joins its parked call once, with a large answer, progress and a large result", async () => {
    const { a, b, upstream, retryAt, answered, report, finish } = await parked();
    const large = "é✓\0😀".repeat(100_000);
    expect((await (await retryAt(b, answer, await a.key())).ended).error.message).toContain("requestState is invalid");

    const retry = retryAt(b, { action: "accept", content: { name: large } });
    expect((await answered()).result.content.name === large).toBe(true);
    report(1);
    const { messages, ended } = await retry;
    await expect.poll(() => messages).toMatchObject([{ params: { progressToken: "p", progress: 1 } }]);
    finish(large);
    expect(textOf((await ended).result) === large).toBe(true);

    expect((await (await retryAt(b)).ended).error.message).toContain("already used");
    expect(upstream.calls()).toHaveLength(1);
  });

  test("cancels the call by hanging up", async () => {
    const { b, upstream, retryAt, answered, report } = await parked();
    const retry = retryAt(b);
    await answered();
    report(1);
    (await retry).hangUp();
    await expect.poll(() => upstream.received.map(({ method }) => method)).toContain("notifications/cancelled");
  });

  test("is told to start again if the holder has gone", async () => {
    const { a, b, upstream, retryAt } = await parked();
    await a.close();
    expect((await (await retryAt(b)).ended).error.message).toContain("Start the call again");
    expect(upstream.calls()).toHaveLength(1);
  });

  test.each(["a", "b"])("is finished by a replica that is shutting down: %s", async (name) => {
    const parts = await parked({ shutdown_timeout: "30s" });
    const retry = parts.retryAt(parts.b);
    await parts.answered();
    const closed = parts[name].close();
    for (const progress of [1, 2, 3, 4, 5]) {
      parts.report(progress);
      const { messages } = await retry;
      await expect.poll(() => messages).toHaveLength(progress);
    }
    parts.finish("done");
    expect(textOf((await (await retry).ended).result)).toBe("done");
    await closed;
  });

  test.each(["2025", "2026"])("needs no second approval, before a %s server", async (eras) => {
    const upstream = await stockUpstream(eras, "http");
    const config = { tools: { up: { ...upstream.settings, dangerous_tools: ["ask"] } } };
    const { a, url } = await startReplicas({ config });
    const client = await connectClient("modern", `${url}/mcp`, await a.key(), attentive());
    const ask = () => callTool(client, CALL.name, { kind: "elicitation" });
    await a.run("approvals.approve", { id: heldAs(await ask()) });
    expect(JSON.parse(textOf(await ask()))).toEqual(answer);
    expect((await a.run("approvals.list", { status: "all" })).approvals).toMatchObject([{ status: "used" }]);
  });
});
