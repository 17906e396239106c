import { configSchema } from "@postern/server";
import { LEGACY } from "../bench/eras.js";
import { type Answer, callTool, DOORS, type Door, post } from "./client.js";
import { expectRefused, expectServed, insist, type Stage } from "./stage.js";

const { calls_per_key, sessions_per_key, isolated_connections, skill_size } = configSchema.parse({}).limits;

const times = <Item>(length: number, make: (at: number) => Item): Item[] => Array.from({ length }, (_, at) => make(at));
const doorOf = (at: number): Door => (at % 2 ? "MCP" : "REST");

async function allRefused(limit: string, calls: Promise<Answer>[]): Promise<void> {
  for (const answer of await Promise.all(calls)) expectRefused(answer, limit);
}

export async function callsInFlight(stage: Stage): Promise<void> {
  const key = await stage.newKey("busy");
  const hold = (at: number): Promise<Answer> => stage.call(doorOf(at), "mcp__stdio__hold", "{}", {}, key);
  const held = times(calls_per_key, hold);
  await stage.untilHeldOrAnswered("stdio", held);
  await stage.check("calls_per_key", "256 more, by MCP and REST", "refused", () =>
    allRefused("calls_per_key", times(256, hold)),
  );
  await stage.check("calls_per_key", "the first 256", "served", async () => {
    await stage.call("MCP", "mcp__stdio__release");
    for (const answer of await Promise.all(held)) expectServed(answer);
  });
}

export async function sessions(stage: Stage): Promise<void> {
  const key = await stage.newKey("sociable");
  const params = { protocolVersion: LEGACY, capabilities: {}, clientInfo: { name: "drill", version: "1" } };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
  const open = (): Promise<Answer> => post(`${stage.gateway.url}/mcp`, key, body);
  await stage.check("sessions_per_key", "1,000 sessions", "served", async () => {
    for (let count = 0; count < sessions_per_key; count++) expectServed(await open());
  });
  await stage.check("sessions_per_key", "200 more, in place of the idlest", "served", async () => {
    for (const answer of await Promise.all(times(200, open))) expectServed(answer);
  });
}

export async function isolatedConnections(stage: Stage): Promise<void> {
  const limit = "isolated_connections";
  const keys = await Promise.all(times(isolated_connections + 16, (at) => stage.newKey(`apart-${at}`)));
  const call =
    (tool: string) =>
    (key: string, at: number): Promise<Answer> =>
      stage.call(doorOf(at), `mcp__apart__${tool}`, "{}", {}, key);
  const late = keys.splice(isolated_connections);
  const held = keys.map(call("hold"));
  // It is the same server as "http", which needs no connection of these.
  await stage.untilHeldOrAnswered("http", held);
  await stage.check(limit, "16 more keys while 64 are busy", "refused", () =>
    allRefused(limit, late.map(call("take"))),
  );
  await stage.check(limit, "the 64, and then the 16 in place of idle ones", "served", async () => {
    await stage.call("MCP", "mcp__http__release");
    for (const answer of await Promise.all(held)) expectServed(answer);
    for (const answer of await Promise.all(late.map(call("take")))) expectServed(answer);
  });
}

export async function toolNames(stage: Stage): Promise<void> {
  await stage.check("a tool's name", "50 characters, and 512", "kept; shortened, and both forms work", async () => {
    const [longest, tooLong] = [38, 500].map((length) => `mcp__stdio__${"n".repeat(length)}`) as [string, string];
    const names = (await stage.get<{ tools: { name: string }[] }>("/mcp/tools/list")).tools.map(({ name }) => name);
    const short = names.find((name) => /^mcp__stdio__n+_\w{8}$/.test(name));
    insist(names.includes(longest) && short?.length === 50, `listed as ${names}`);
    for (const door of DOORS) for (const name of [longest, tooLong, short]) expectServed(await stage.call(door, name));
  });
}

export async function skills(stage: Stage): Promise<void> {
  const { url, key } = stage.gateway;
  for (const door of DOORS) {
    const create = (name: string, size: number) => (): Promise<Answer> => {
      const skill = { name: `${name}-${door}`, body: `x${"\n".repeat(size / 2)}${" ".repeat(size / 2)}` };
      return door === "REST"
        ? post(`${url}/api/v1/agents/default/skills`, key, JSON.stringify(skill))
        : callTool(`${url}/api/v1`, key, door, "skill_create", JSON.stringify({ agent: "default", ...skill }));
    };
    await stage.served("skill_size", `${door}: 1 MiB`, create("full", skill_size - 64));
    await stage.refused("skill_size", `${door}: 16 MiB`, create("over", 16 * skill_size));
  }
}
