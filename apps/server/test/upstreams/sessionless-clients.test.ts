import { textOf } from "@postern/testkit/clients";
import { rawUpstream, said, tool } from "@postern/testkit/raw-upstream";
import { expect, test } from "vitest";
import { relayTo } from "../support/relay.js";

test("sessionless clients of one key that take questions each keep a process of their own, by their clientInfo", async () => {
  const upstream = await rawUpstream({
    tools: [tool("who")],
    methods: { "tools/call": (_, { socket }) => said(String(upstream.sockets.indexOf(socket))) },
  });
  const gateway = await relayTo(upstream);
  const processOf = async (name: string) => {
    const meta = { "io.modelcontextprotocol/clientInfo": { name, version: "1" } };
    return textOf((await gateway.request("tools/call", { name: "mcp__up__who" }, { meta })).result);
  };
  expect([await processOf("editor"), await processOf("agent"), await processOf("editor")]).toEqual(["0", "1", "0"]);
});
