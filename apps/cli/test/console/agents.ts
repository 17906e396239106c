import { expect } from "vitest";
import { holding, JUDGE, taskFile } from "../../../server/test/support/evals.js";
import { PHONE, secondPerson, tabAt, test } from "../support/chromium.js";
import { withAgent } from "../support/console-agents.js";

const LONG = "A line.\n\n".repeat(60);
const SKILLS = "/api/v1/agents/default/skills";

test("a chat keeps its address, draft, Approve and Stop over a reload, and its reader's place while it streams", async () => {
  const slow = holding(
    ({ round }) => round === 1,
    ({ round }) => ({ text: `${LONG}Step ${round}.`, calls: [{ name: "wipe", args: { round, text: LONG } }] }),
  );
  const gateway = await withAgent(slow.script, { limits: { approval_wait: "45s" } });
  const other = await secondPerson(gateway);
  const { page, button, field, fill, press, sees } = await tabAt(gateway, "agents/default", {
    operator: true,
    viewport: PHONE,
  });
  const log = page.getByRole("log");
  const fromEnd = () => log.evaluate((box) => Math.round(box.scrollHeight - box.scrollTop - box.clientHeight));
  await fill({ Message: "Wipe it" });
  await press("Send");
  await sees("Step 0.");
  await fill({ Message: "Not sent yet" });
  await page.reload();
  await button("Approve").waitFor();
  expect(await field("Message").inputValue()).toBe("Not sent yet");
  for (const name of ["Approve", "Stop"]) {
    const { y, height } = await button(name).boundingBox();
    expect(y + height, name).toBeLessThanOrEqual(PHONE.height);
  }
  await expect.poll(fromEnd).toBe(0);

  await log.evaluate((box) => box.scrollTo(0, 0));
  await button("Scroll to the end").waitFor();
  const [{ id }] = (await gateway.run("approvals.list", {})).approvals;
  await other("POST", `/api/v1/approvals/${id}/approve`, {});
  await sees(/wipe\s+ok/);
  slow.release();
  await sees(/Step 1\.\s+wipe\s+awaiting approval/);
  expect(await log.evaluate((box) => box.scrollTop)).toBe(0);
  await press("Scroll to the end");
  await expect.poll(fromEnd).toBe(0);

  await press("Stop");
  await sees("This turn was stopped");
  await expect.poll(() => page.locator("main").innerText()).not.toMatch(/running|awaiting approval|Approve/);
  expect(gateway.runs).toHaveLength(1);
});

test("old messages and hits are paged in the address, and a message sent during another's Compact loses nothing", async () => {
  const slow = holding(
    ({ said }) => !/^(?:needle|Meanwhile)/.test(said),
    ({ said }) => (said.startsWith("needle") ? "Noted." : said === "Meanwhile" ? "Heard." : "The gist."),
  );
  const gateway = await withAgent(slow.script);
  for (let at = 0; at < 52; at++) await gateway.run("chat", { message: `needle ${at}.`, conversation_id: "long" });
  const other = await secondPerson(gateway);
  const { page, link, fill, press, sees } = await tabAt(gateway, "conversations?q=needle");
  await sees("1–50 and more");
  await other("POST", "/api/v1/chat", { message: "needle elsewhere" });
  await press("Next page");
  await sees("51–52 of 52");
  await page.reload();
  await link("needle 1.").press("Enter");
  await expect.poll(() => page.locator(".said[aria-current]").innerText()).toContain("needle 1.");
  await press("Earlier messages");
  await sees(/needle 0\..*Noted\.\s+Later messages/s);
  await press("Latest");
  await sees("needle 51.");

  const compacting = other("POST", "/api/v1/sessions/long/compact", {});
  await expect.poll(() => slow.held.length).toBe(1);
  await fill({ Message: "Meanwhile" });
  await press("Send");
  await sees(/needle 51\..*Meanwhile\s+Working…/s);
  slow.release();
  await compacting;
  await sees(/needle 51\..*The gist\.\s+Meanwhile.*Heard\./s);
});

test("a message that the gateway does not store goes back into the box, and a key that may only chat keeps its chat", async () => {
  const agents = [{ name: "default", llm_model: "incumbent", max_context_tokens: 4000 }];
  const gateway = await withAgent(({ said }) => `You said ${said}.`, { config: { agents } });
  const key = await gateway.key({ scopes: ["chat"], tools: [] });
  const { page, field, fill, press, sees } = await tabAt(gateway, "agents", { key });
  const tooLong = "word ".repeat(8000);
  await fill({ Message: tooLong });
  await press("Send");
  await sees("Your message was not sent.");
  expect(await field("Message").inputValue()).toBe(tooLong);
  for (const Message of ["one", "two"]) {
    await fill({ Message });
    await press("Send");
    await sees(new RegExp(`You said ${Message}\\.\\s+100 tokens in`));
  }
  await sees(/You said one\..*You said two\./s);
  await page.reload();
  await sees("You said two.");
});

test("a new skill survives a reload; a revert asks before it deletes or overwrites; a schedule's field is picked and cleared", async () => {
  const gateway = await withAgent(() => "", { config: { channels: [{ name: "ops", agent: "default" }] } });
  const other = await secondPerson(gateway);
  const { page, go, button, field, row, fill, press, submit, sees } = await tabAt(gateway, "skills");
  await press("New skill");
  await fill({ Name: "standup", Instructions: "One.\n" });
  await page.reload();
  await press("Save");
  await sees(/1\s+created/);
  await fill({ Instructions: "Two.\n" });
  await press("Save");
  await sees(/2\s+edited/);

  await other("PATCH", `${SKILLS}/standup`, { body: "Theirs.\n" });
  await press(button("Revert", row(/^2 edited/)));
  await sees(/has changed since revision 2.*-Two\.\s+\+Theirs\./s);
  expect(await page.locator("dialog").innerText()).not.toContain("--force");
  await press("Force the revert");
  await expect.poll(async () => (await field("Instructions").inputValue()).trim()).toBe("One.");

  await go("schedules");
  await press("New schedule");
  for (const [label, typed] of Object.entries({ When: "Mondays", "Time zone": "Paris", Skill: "sta", Channel: "op" })) {
    await fill({ [label]: typed });
    await page.getByRole("option").filter({ hasText: typed }).waitFor();
    for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  }
  await fill({ Name: "weekly" });
  await press("Save");
  await sees(/0 9 \* \* 1.*Europe\/Paris.*standup.*Channel\s+ops.*Mon, .* 09:00/s);
  await submit("Edit", { Channel: "" });
  await expect.poll(async () => (await other("GET", "/api/v1/schedules")).schedules).toMatchObject([{ channel: null }]);

  await go("skills/default/standup");
  await press(button("Revert", row("created")));
  await sees(/reverting it deletes the skill.*schedule\s+weekly/s);
  expect((await other("GET", SKILLS)).total).toBe(1);
  await press("Delete");
  await sees("This agent has no skills yet.");
});

test("a run of `a, b` has each; a pair stays until it is judged, once; then notes and the causes of failures are shown", async () => {
  const gateway = await withAgent(({ model }) => ({ absent: { unknownModel: true }, mute: "" })[model] ?? "Yes.");
  await gateway.run("tasks.import", { name: "set", file: taskFile(2) });
  const other = await secondPerson(gateway, { scopes: JUDGE, tools: [] });
  const { page, go, button, link, field, fill, press, submit, sees, refocus } = await tabAt(gateway, "evals");
  await link("set").press("Enter");
  await sees(/1\. task 0\s+even/);
  await submit("New run", { Candidates: "rival, mute, absent", "Samples of each task": "1" }, "Start");
  await sees("Run 1");
  expect(await gateway.ended(1)).toMatchObject({ candidates: 3, pending_items: 4 });

  await go("evals/1/judge");
  await fill({ Notes: "Both will do" });
  const [{ item_id }] = (await other("GET", "/api/v1/eval/pending")).items;
  await other("POST", `/api/v1/eval/items/${item_id}/verdicts`, { winner: "tie" });
  await refocus();
  await sees("1 of 4 items judged");
  expect(await field("Notes").inputValue()).toBe("Both will do");
  await button(/Tie/).click();
  await expect.poll(() => field("Notes").inputValue()).toBe("");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await go("evals/1");
  await press("Close judging", "Close judging");
  await sees(/"absent" not found.*Why samples failed\s+2 samples of the candidate: .*Both will do/s);
  const { verdicts } = await gateway.run("eval.verdicts", { run_id: 1 });
  expect(verdicts.map((verdict) => verdict.item_id)).toEqual([item_id, item_id]);
});
