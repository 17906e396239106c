import { defaultLimits } from "@postern/core";
import { callTool, connectClient, ERAS, textOf } from "@postern/testkit/clients";
import { attentive, QUESTIONS } from "@postern/testkit/questions";
import { openHttp, rawClient, requestOf } from "@postern/testkit/raw-client";
import { describe, expect, test } from "vitest";
import { NOTE_URI, serveNotes } from "./notes-endpoint.js";

describe.each(ERAS)("the SDK's %s client", (era) => {
  test("lists, calls with progress, and reads", async () => {
    const { url } = await serveNotes();
    const client = await connectClient(era, url, "ann");
    expect(client.getInstructions()).toBe("Keeps notes.");
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["write", "wait", "ask"]);
    const [text, progress] = ["é".repeat(100_000), []];
    const result = await callTool(client, "write", { text }, { onprogress: (each) => progress.push(each) });
    expect([textOf(result), progress]).toEqual(["written", [{ progress: 1 }]]);
    expect((await client.readResource({ uri: NOTE_URI })).contents).toEqual([{ uri: NOTE_URI, text }]);
    await expect(callTool(client, "erase")).rejects.toThrow("Tool erase not found");
  });

  test("answers a question in the middle of a call, which runs once", async () => {
    const { url, written } = await serveNotes();
    const client = await connectClient(era, url, "ann", attentive());
    expect((await callTool(client, "ask")).structuredContent).toEqual(QUESTIONS.elicitation.answer);
    expect(written).toEqual(["asking"]);
  });

  test("cancels a running call", async () => {
    const { url, waiting } = await serveNotes();
    const abort = new AbortController();
    const call = callTool(await connectClient(era, url, "ann"), "wait", {}, { signal: abort.signal });
    await expect.poll(() => waiting).toHaveLength(1);
    abort.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(() => waiting[0]?.reason?.code).toBe("cancelled");
  });

  test("hears of changed lists and resources, until it is evicted", async () => {
    const { url, endpoint, watchers } = await serveNotes();
    const options = attentive();
    const client = await connectClient(era, url, "ann", options);
    if (era === "legacy") await client.subscribeResource({ uri: NOTE_URI });
    else await client.listen({ toolsListChanged: true, resourceSubscriptions: [NOTE_URI] });
    const heard = () => options.heard.map(({ method }) => method);
    endpoint.announce(() => ["tools"]);
    await expect.poll(heard).toContain("notifications/tools/list_changed");
    await callTool(client, "write", { text: "milk" });
    await expect.poll(heard).toContain("notifications/resources/updated");
    endpoint.evict("Bearer ann");
    await expect.poll(() => watchers.size).toBe(0);
  });

  test("is served by a stateless endpoint", async () => {
    const { url, endpoint } = await serveNotes({ stateless: true });
    expect(textOf(await callTool(await connectClient(era, url, "ann"), "write", { text: "milk" }))).toBe("written");
    expect(endpoint.listening()).toEqual([]);
  });
});

test("a session belongs to its principal, and the least recently used makes room for a new one", async () => {
  const { url } = await serveNotes({ limits: { ...defaultLimits(), sessions_per_key: 2 } });
  const [first, second] = [await rawClient("legacy", url, "ann"), await rawClient("legacy", url, "ann")];
  const ping = requestOf("legacy", 9, "ping");
  expect((await first.http({ ...ping, headers: { authorization: "Bearer bob" } })).status).toBe(404);
  await first.http(ping);
  await rawClient("legacy", url, "ann");
  expect([(await first.http(ping)).status, (await second.http(ping)).status]).toEqual([200, 404]);
});

test("a malformed request is refused with its cause", async () => {
  const { url, written } = await serveNotes();
  const errorOf = async (request) => (await (await openHttp(url, request)).ended).error.message;
  const { headers, body } = requestOf("modern", 1, "tools/call", { name: "write" });
  expect(await errorOf({ headers, body: "{" })).toContain("Parse error");
  expect(await errorOf({ headers: { ...headers, "mcp-name": "wait" }, body })).toContain("mcp-name does not match");
  expect(await errorOf(requestOf("legacy", 1, "ping"))).toContain("no session id");
  expect(written).toEqual([]);
});
