import type { RealServer } from "../real-server.js";
import type { Session } from "../session.js";

async function work(session: Session): Promise<void> {
  await session.call("echo", { message: 'Grüße, 世界 🌍 "quoted" \\ \u2028' }, /世界/);
  await session.call("get-sum", { a: 0.1, b: 0.2 }, /0\.30000000000000004/);
  await session.call("get-tiny-image", {}, /image\/png/);
  await session.call("get-annotated-message", { messageType: "error", includeImage: true }, /priority/);
  await session.call("get-structured-content", { location: "Chicago" }, /structuredContent/);
  await session.call("get-resource-links", { count: 3 }, /resource_link/);
  await session.call("get-resource-reference", { resourceType: "Text", resourceId: 2 }, /Resource 2/);
  await session.callInVain("get-resource-reference", { resourceId: -1 }, /resourceId/);
  await session.call("trigger-long-running-operation", { duration: 1, steps: 2 }, /completed/);
  await session.callAsTask("simulate-research-query", { topic: "gates" }, /Research Report: gates/);
  await session.call("trigger-sampling-request", { prompt: "Say something" }, /A sampled answer/);
  await session.call("trigger-elicitation-request", {}, /An elicited answer/);
  await session.call("get-roots-list", {}, /file:.*work/);

  // A resource that exists only in this session.
  await session.expectNotification("resources/list_changed", () =>
    session.call("gzip-file-as-resource", { name: "a.gz", data: "data:text/plain,hello" }, /session\/a\.gz/),
  );
  await session.read("demo://resource/session/a.gz", /application\/gzip/);
  await session.list("resources", /a\.gz/);
  await session.list("resources/templates", /resourceId/);
  await session.read("demo://resource/static/document/features.md", /text\/markdown/);
  await session.read("demo://resource/dynamic/text/7", /Resource 7/);
  await session.expectNotification("message", () => session.subscribe("demo://resource/dynamic/text/7"));
  await session.expectNotification("resources/updated", () => session.call("toggle-subscriber-updates", {}, /Started/));
  await session.call("toggle-subscriber-updates", {}, /Stopped/);

  await session.list("prompts", /args-prompt/);
  await session.prompt("args-prompt", { city: "Zürich" }, /Zürich/);
  await session.prompt("resource-prompt", { resourceType: "Text", resourceId: "3" }, /Resource 3/);
  await session.complete("completable-prompt", { name: "department", value: "E" }, /Engineering/);
}

export const everything: RealServer = {
  name: "everything-stdio",
  package: "@modelcontextprotocol/server-everything",
  version: "2026.8.31",
  script: "dist/index.js",
  setUp: () => ({ args: ["stdio"] }),
  work,
  varies: [/(?<=created at )[\d:]+(\s[AP]M)?/g, /(?<=session )[\da-f-]{36}/g],
};

export const everythingOverHttp: RealServer = {
  ...everything,
  name: "everything-http",
  transport: "http",
  setUp: () => ({ args: ["streamableHttp"] }),
};

export const everythingOverSse: RealServer = {
  ...everything,
  name: "everything-sse",
  transport: "sse",
  setUp: () => ({ args: ["sse"] }),
};
