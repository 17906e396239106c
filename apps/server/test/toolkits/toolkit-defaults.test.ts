import { expect, test } from "vitest";
import { startToolkit } from "../support/toolkit.js";

test("an API and a function get the default of a required argument that was left out, and of no other", async () => {
  const kit = await startToolkit();
  const properties = { scale: { type: "string", default: "css" }, page: { default: 1 } };
  const input_schema = { type: "object", properties, required: ["scale"] };
  await kit.register("shot", { input_schema, function_name: `${kit.api.url}/shots/{scale}`, http: { method: "GET" } });
  await kit.define("echo", "(args) => args", { input_schema });

  await kit.call("shot");
  await kit.call("shot", { scale: "device" });
  expect(kit.api.requests.map(({ url }) => url)).toEqual(["/shots/css", "/shots/device"]);
  expect((await kit.call("echo")).structuredContent).toEqual({ scale: "css" });
});
