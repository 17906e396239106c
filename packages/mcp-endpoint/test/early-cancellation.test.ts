import { callTool, connectClient } from "@postern/testkit/clients";
import { rawClient, requestOf } from "@postern/testkit/raw-client";
import { expect, onTestFinished, test, vi } from "vitest";
import { RequestTracker } from "../src/legacy/request-tracker.js";
import { serveNotes } from "./notes-endpoint.js";

async function start() {
  const { url, written } = await serveNotes();
  const client = await rawClient("legacy", url, "ann");
  return {
    url,
    written,
    cancel: (requestId) => client.http(requestOf("legacy", undefined, "notifications/cancelled", { requestId })),
    write: (id, text) => client.request("tools/call", { name: "write", arguments: { text } }, id),
  };
}

test("a call that the SDK cancels while it is still uploading never runs", async () => {
  const { url, written } = await serveNotes();
  const client = await connectClient("legacy", url, "ann");
  // The call's POST is held back until the cancellation's has been answered, as a slow upload would be.
  const { fetch } = globalThis;
  let release: (answered: Promise<Response>) => void;
  const cancelled = new Promise<Response>((resolve) => (release = resolve));
  let upload: Promise<Response> | undefined;
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation((to, init) => {
    if (!String(init?.body).includes("tools/call")) {
      const response = fetch(to, init);
      if (String(init?.body).includes("notifications/cancelled")) release(response);
      return response;
    }
    upload = cancelled.then(() => fetch(to, init));
    return upload;
  });
  onTestFinished(() => spy.mockRestore());
  await expect(callTool(client, "write", { text: "late" }, { timeout: 5 })).rejects.toThrow("timed out");
  expect((await upload)?.status).toBe(200);
  expect(written).toEqual([]);
});

test.each([7, "3f2b8c1e-9d4a-4e7b-a6c5-1b2d3e4f5a6b"])(
  "an early cancellation of %s drops one request, in its own session",
  async (id) => {
    const { url, written, cancel, write } = await start();
    await cancel(id);
    const other = await rawClient("legacy", url, "ann");
    await other.request("tools/call", { name: "write", arguments: { text: "other session" } }, id);
    await write(8, "other id");
    expect((await write(id, "dropped")).messages).toEqual([]);
    await write(id, "reused");
    expect(written).toEqual(["other session", "other id", "reused"]);
  },
);

test("a cancellation that comes after its request has finished spares the next with that id", async () => {
  const { written, cancel, write } = await start();
  await write(7, "first");
  await cancel(7);
  await write(7, "second");
  expect(written).toEqual(["first", "second"]);
});

test("early cancellations are bounded in number and in time", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const requests = new RequestTracker();
  for (let id = 0; id < 1100; id++) requests.cancel(String(id));
  expect(requests.early.size).toBe(1000);
  expect(requests.start("1099")).toBeUndefined();
  vi.setSystemTime(Date.now() + 301_000);
  expect(requests.start("1098")).toBeDefined();
});
