import { expect } from "vitest";
import { consoleGateway } from "../../../server/test/support/console.js";
import { oneOfEach } from "../../../server/test/support/declared.js";
import { tabAt, test } from "../support/chromium.js";

test("what postern.toml declares has no Edit or Delete, and its schedule can be paused", async () => {
  const gateway = await consoleGateway({ config: oneOfEach({ url: "http://127.0.0.1" }) });
  const { page, go, press, sees } = await tabAt(gateway, "credentials");
  for (const [path, text] of [
    ["credentials", "declared"],
    ["virtual-servers", "/servers/v/mcp"],
    ["toolkits/kit", "/ask"],
    ["schedules/job", "Go."],
  ]) {
    await go(path);
    await sees(text);
    await sees("in postern.toml");
    expect(await page.getByRole("button", { name: /^(Edit|Delete|New tool)$/ }).count(), path).toBe(0);
  }
  await press("Pause");
  await sees("Paused by");
});
