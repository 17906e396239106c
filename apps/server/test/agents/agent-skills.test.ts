import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { calling, inRounds } from "@postern/testkit/model-server";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { agentGateway } from "../support/agents.js";
import { evalGateway } from "../support/evals.js";
import { putFiles } from "../support/management.js";

const skillFile = (name, more = "", body = `Do ${name}.`) =>
  `---\nname: ${name}\ndescription: About ${name}\n${more}---\n${body}`;
const LONG = `${"x".repeat(23_999)}😀${"語".repeat(12_000)}`;

/** A gateway whose model makes the calls that `ask` is given, in one round. */
async function withSkills(files, options) {
  const replies = [];
  const gateway = await agentGateway(() => replies.shift() ?? "ok", options);
  putFiles(gateway.home, files);
  async function ask(tool, args, { message = "Go", ...more } = {}) {
    replies.push(calling(tool, args));
    return (await gateway.results((await gateway.chat(message, more)).conversation_id)).at(-1);
  }
  const sent = () => JSON.stringify(gateway.model.requests.at(-1));
  return { ...gateway, replies, ask, sent, read: async (args, more) => (await ask("skill_read", args, more)).content };
}

test("a folder is offered by its description, in a prompt that stays the same, and /NAME starts it", async () => {
  const gateway = await withSkills({ "skills/set/pdf/SKILL.md": skillFile("pdf"), "skills/tone.md": "Be brief." });
  await gateway.chat("Hello");
  expect(gateway.sent()).not.toContain("Do pdf.");
  await gateway.chat("About a pdf");
  const [first, second] = gateway.model.requests.map(({ system }) => system);
  expect(first).toMatch(/Be brief\..*skill_read.*- pdf: About pdf/s);
  expect(second).toBe(first);
  await gateway.chat("/pdf this");
  expect(gateway.sent()).toContain("Do pdf.");
});

test("an agent of any tier reads a skill's body and files, in pages, and nothing outside its folder", async () => {
  const tiers = ["restricted", "supervised", "autonomous"];
  const gateway = await withSkills(
    {
      "skills/pdf/SKILL.md": skillFile("pdf"),
      "skills/pdf/ref/long.md": LONG,
      "skills/pdf/logo.png": Buffer.from([0x89, 0x50, 0, 1]),
      "skills/pdf/.env": "SECRET",
      "skills/pdf-other/note.txt": "SECRET",
      "private.txt": "SECRET",
    },
    { agents: tiers.map((tier) => ({ name: tier, session_tier: tier, tools: [], max_listed_tools: 1 })) },
  );
  const links = { "out.txt": "../pdf-other/note.txt", home: gateway.home, "in.md": "ref/long.md" };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(gateway.home, "skills/pdf", link));
  for (const agent of tiers)
    expect(await gateway.read({ name: "pdf" }, { agent })).toBe(
      "Do pdf.\n\nThis skill's other files:\nin.md\nlogo.png\nref/long.md",
    );

  let text = "";
  for (let offset = 0; !Number.isNaN(offset); ) {
    const [page, next] = (await gateway.read({ name: "pdf", path: "./in.md", offset })).split(
      /\n\n\[.* offset (\d+)\.]$/,
    );
    [text, offset] = [text + page, Number(next)];
  }
  expect(text).toBe(LONG);

  for (const [path, answer] of [
    ["ref", "ref/long.md (60003 bytes)"],
    ["logo.png", "is a binary file"],
    ["ref/lang.md", "ref/long.md"],
    [".env", "is hidden"],
    ...["../pdf-other/note.txt", "out.txt", "home/private.txt", join(gateway.home, "private.txt")].map((path) => [
      path,
      "is outside the skill's folder",
    ]),
  ])
    expect(await gateway.read({ name: "pdf", path })).toContain(answer);
});

test("a skill with disable-model-invocation is kept from the model until a person starts it", async () => {
  const flag = "disable-model-invocation: true\n";
  const gateway = await withSkills({
    "skills/deploy/SKILL.md": skillFile("deploy", flag),
    "skills/deploy/steps.md": "The steps",
    "skills/flat.md": skillFile("flat", flag),
  });
  expect(JSON.parse((await gateway.ask("skill_list", {})).content).skills).toEqual([]);
  expect(gateway.model.requests[0].system).not.toMatch(/deploy|flat/);
  for (const tool of ["skill_get", "skill_read"])
    expect((await gateway.ask(tool, { name: "deploy" })).content).toContain("Only a person can start");
  const { conversation_id } = await gateway.chat("/deploy");
  expect(gateway.sent()).toContain("Do deploy.");
  expect(await gateway.read({ name: "deploy", path: "steps.md" }, { conversation_id })).toBe("The steps");
  await gateway.chat("/flat");
  expect(gateway.sent()).toContain("Do flat.");
  expect((await gateway.run("skills.list", { agent: "default" })).skills).toHaveLength(2);
});

test("with hundreds of skills the prompt is bounded, and each is found by search or by paging", async () => {
  const names = Array.from({ length: 300 }, (_, at) => `a-skill-that-has-quite-a-long-name-number-${at}`);
  const files = Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, skillFile(name)]));
  const gateway = await withSkills({ ...files, "skills/zoo/SKILL.md": "---\ndescription: Feed the otter\n---\nFish." });
  const list = async (args) => JSON.parse((await gateway.ask("skill_list", args)).content);
  expect((await list({ query: "about otters" })).skills[0].name).toBe("zoo");
  const [{ system, body }] = gateway.model.requests;
  expect(countTokens(JSON.stringify(body))).toBeLessThan(6000);
  expect(system.length).toBeLessThan(12_000);
  expect(system).toMatch(/and \d+ more.*skill_list/s);
  expect(await list({ offset: 280 })).toMatchObject({ next_offset: 300 });
  expect(await list({ offset: 300 })).toEqual({
    total: 301,
    has_more: false,
    skills: [expect.objectContaining({ name: "zoo" })],
    warnings: [],
  });
  expect(await gateway.read({ name: "zoo" })).toBe("Fish.");
});

test("over REST, any two revisions are compared, a stale save is refused, and schedules follow a rename", async () => {
  const gateway = await withSkills({});
  const agent = "default";
  await gateway.run("skills.create", { agent, name: "old", body: "a\nb\n", triggers: ["command:go"] });
  await gateway.run("schedules.create", { name: "daily", schedule: "@every 1h", skill: "old" });
  const key = await gateway.key({ scopes: ["admin"] });
  const rest = (method, path, body) => gateway.rest(key, method, `/api/v1/agents/default/${path}`, body);
  const { etag } = await gateway.run("skills.get", { agent, name: "old" });
  await gateway.run("skills.update", { agent, name: "old", body: "A\nb\n", etag });
  expect((await rest("PATCH", "skills/old", { body: "stale", etag })).status).toBe(409);
  await gateway.run("skills.update", { agent, name: "old", new_name: "new", body: "A\nB\n" });
  const { diff } = (await rest("GET", "skill-revisions/3?from=1")).json;
  expect(diff).toMatch(/a\/old\.md.*b\/new\.md.*\n-a\n-b\n\+A\n\+B\n/s);

  const scheduled = async () => (await gateway.run("schedules.list", {})).schedules[0].skill;
  expect(await scheduled()).toBe("new");
  await gateway.run("skills.revert", { agent });
  expect(await scheduled()).toBe("old");
});

test("a schedule in postern.toml runs its skill under a new name", async () => {
  const schedules = [{ name: "job", schedule: "@every 1h", skill: "old" }];
  const gateway = await withSkills({ "agents/default/skills/old/SKILL.md": skillFile("old") }, { schedules });
  await gateway.run("skills.update", { agent: "default", name: "old", new_name: "new" });
  await gateway.run("schedules.run", { name: "job" });
  await expect.poll(() => gateway.run("schedules.runs", { name: "job" })).toMatchObject({ runs: [{ status: "ok" }] });
  expect(gateway.sent()).toContain("Do old.");
  expect(JSON.stringify(await gateway.run("doctor", {}))).not.toContain("There is no skill");
});

test("in an eval's dry runs, each variant reads the body of its own revision", async () => {
  const gateway = await evalGateway(inRounds(calling("skill_read", { name: "pdf" })), { tasks: 1 });
  putFiles(gateway.home, { "agents/default/skills/pdf/SKILL.md": skillFile("pdf") });
  for (const body of ["First.", "Second."]) await gateway.run("skills.update", { agent: "default", name: "pdf", body });
  const [{ a, b }] = await gateway.pairs((await gateway.sampled({ candidates: ["skill_revision=1"] })).run_id);
  expect([a, b].map(({ tool_trace }) => tool_trace[0].result).sort()).toEqual(["First.", "Second."]);
});

test("an agent can't save over an edit made since its skill_read, though a trial has read that edit", async () => {
  const gateway = await withSkills(
    { "skills/pdf/SKILL.md": skillFile("pdf") },
    { agent: { session_tier: "autonomous" } },
  );
  const skill = { agent: "default", name: "pdf" };
  await gateway.read({ name: "pdf" });
  const { revision_id } = await gateway.run("skills.update", { ...skill, body: "Theirs." });
  const { diff } = await gateway.run("skills.diff", { agent: "default", revision_id });
  expect(diff.match(/^[+-].*/gm)).toEqual(["--- a/global/pdf/SKILL.md", "+++ b/pdf/SKILL.md", "-Do pdf.", "+Theirs."]);

  gateway.replies.push(calling("skill_get", { name: "pdf" }));
  await gateway.run("skills.try", skill);
  const saving = gateway.ask("skill_update", { name: "pdf", body: "Mine." });
  await gateway.run("approvals.approve", { id: (await gateway.waiting()).id });
  expect((await saving).content).toContain("has changed since you read it");
});
