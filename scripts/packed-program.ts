// check-packages.mjs compiles and runs this outside the checkout, against the packed libraries.
import { createGateway, defineTool, z } from "@postern/server";

const add = defineTool({
  name: "add",
  description: "Add two numbers.",
  input: z.object({ a: z.number(), b: z.number() }),
  effects: "read",
  handler: ({ a, b }) => ({ sum: a + b }),
});

const gateway = await createGateway({ tools: [add] });
const { url } = await gateway.listen("127.0.0.1:0");
const { key } = await gateway.run("keys.create", { name: "check", scopes: ["tools:call"], tools: ["add"] });
// @ts-expect-error This would compile if the operations' types had been lost in packing.
key satisfies number;

const response = await fetch(`${url}/mcp/tools/call`, {
  method: "POST",
  headers: { authorization: `Bearer ${key}` },
  body: JSON.stringify({ name: "add", arguments: { a: 2, b: 3 } }),
});
const { structuredContent } = (await response.json()) as { structuredContent: unknown };
console.log(JSON.stringify(structuredContent));
await gateway.close();
