import { defaultLimits } from "@postern/core";
import { Json } from "@postern/mcp-wire";
import { expect, test } from "vitest";
import { requestFor } from "./http-request.js";

test.each([
  { method: "GET" },
  { method: "POST", content_type: "application/x-www-form-urlencoded" },
  { method: "POST", content_type: "multipart/form-data" },
])("a long name on a long list can't make a request of any size: %j", (mapping) => {
  const build = (items) => {
    const args = Json.of({ ["n".repeat(1000)]: Array(items).fill(0) });
    return requestFor("http://127.0.0.1/", mapping, args, { ...defaultLimits(), message_size: 10_000 });
  };
  expect(build(8).method).toBe(mapping.method);
  expect(() => build(11)).toThrow("limits.message_size");
});
