import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { tempFolder } from "@postern/testkit/folders";
import { lacksPostgres } from "@postern/testkit/postgres";
import { attentive } from "@postern/testkit/questions";
import { stockUpstream } from "@postern/testkit/stock-upstream";
import { describe, expect, test } from "vitest";
import { databaseLink, startReplicas } from "../support/replicas.js";

describe.skipIf(lacksPostgres)("among replicas", () => {
  test("no key, cookie, session id, credential or answer passes to or from the database in the clear", async () => {
    const [link, upstream] = [databaseLink(), await stockUpstream("2025", "http")];
    const { a, b, url } = await startReplicas({ routeOfB: link.route, console: tempFolder() });
    const [key, token, header] = [await b.key(), "the-provider-token", "the-header-value"];
    await b.run("credentials.create", { name: "cred", type: "bearer", hosts: ["127.0.0.1"], value: token });
    await b.run("servers.add", { name: "up", ...upstream.settings, headers: { "x-key": header } });
    const secrets = [key, token, header, "the-private-answer"];

    for (const era of ERAS) {
      for (const name of ["the-private-answer", "the-private-answer".repeat(1000)]) {
        const answers = { elicitation: { action: "accept", content: { name } } };
        const client = await connectClient(era, `${url}/mcp`, key, attentive(answers));
        expect(textOf(await callTool(client, "mcp__up__ask", { kind: "elicitation" }))).toContain(name);
        if (era === "legacy") secrets.push(client.transport.sessionId);
      }
    }
    const ticket = (await a.run("console", {})).url.split("/#/link/")[1];
    const signIn = { method: "POST", headers: { origin: url }, body: JSON.stringify({ link: ticket }) };
    const [cookie] = (await fetch(`${b.url}/api/v1/session`, signIn)).headers.getSetCookie();
    secrets.push(ticket, /=([^;]+)/.exec(cookie)[1]);

    const carried = link.carried();
    expect(carried).toContain("stored message");
    expect(secrets.filter((secret) => carried.includes(secret))).toEqual([]);
  });
});
