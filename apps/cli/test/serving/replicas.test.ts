import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MODEL_KEY, serveModel } from "@postern/testkit/model-server";
import { lacksPostgres, tempDatabase } from "@postern/testkit/postgres";
import { queryPostgres } from "@postern/testkit/postgres-server";
import { describe, expect, test } from "vitest";
import { holding } from "../../../server/test/support/evals.js";
import { sessionAt, sharedVolume } from "../../../server/test/support/replicas.js";
import { times } from "../../../server/test/support/toolkit.js";
import { postern, serve } from "../support/cli.js";

const AGENT = "/api/v1/agents/default";
const MAX_WRITES = 5000;

/** Two of `postern serve`, started together on an empty database, and an administrator's key. */
async function serveReplicas(script) {
  const [database, newHome, model] = [await tempDatabase(), sharedVolume(), await serveModel(script)];
  const config = `[database]
url = "${database}"
[[llm.providers]]
name = "openai"
type = "openai"
base_url = "${model.url}/v1"
api_key = "${MODEL_KEY}"
[[agents]]
name = "default"
llm_model = "scripted"
`;
  const replicas = await times(2, () => {
    const home = newHome();
    writeFileSync(join(home, "postern.toml"), config);
    return serve(home);
  });
  const { key } = (await postern(replicas[0].home, "keys", "create", "root", "--scopes", "admin", "--json")).json;
  async function rest({ url }, method, path, body, as = key) {
    const headers = { authorization: `Bearer ${as}` };
    const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
    const json = await response.json();
    expect(response.ok, JSON.stringify(json)).toBe(true);
    return json;
  }
  return { replicas, rest, query: (text) => queryPostgres(database, text) };
}

describe.skipIf(lacksPostgres)("a replica that is killed", () => {
  test("under load loses no write that it acknowledged, and its sessions and schedules go on at the other", async () => {
    const { script, held, release } = holding(() => true);
    const { replicas, rest } = await serveReplicas(script);
    const [doomed, other] = replicas;
    const newKey = (name) => rest(doomed, "POST", "/api/v1/keys", { name, scopes: ["tools:call"], tools: ["*"] });
    const session = await sessionAt(doomed, (await newKey("caller")).key);
    const stream = await session.at(doomed).listen();
    await rest(doomed, "POST", "/api/v1/schedules", { name: "job", schedule: "@every 24h" });
    await rest(doomed, "POST", "/api/v1/schedules/job/runs", {});
    await expect.poll(() => held).toHaveLength(1);

    const acknowledged = { calls: [], entries: [], keys: [] };
    const writes = {
      async calls(n) {
        const { result } = await session.at(doomed).call("app_version");
        expect(result.isError).toBeUndefined();
        return n;
      },
      entries: async (n) => (await rest(doomed, "PUT", `${AGENT}/kv/entry-${n}`, { value: "x" })).key,
      keys: async (n) => (await newKey(`key-${n}`)).key,
    };
    let begun = 0;
    const load = times(9, async (worker) => {
      const [kind, write] = Object.entries(writes)[worker % 3];
      try {
        while (begun < MAX_WRITES) acknowledged[kind].push(await write(begun++));
      } catch (error) {
        return error.name;
      }
    });
    await expect.poll(() => Math.min(...Object.values(acknowledged).map(({ length }) => length))).toBeGreaterThan(20);
    await doomed.stop("SIGKILL");
    expect(await load).toEqual(Array(9).fill("TypeError"));
    await expect(stream.ended).rejects.toThrow();

    const { events } = await rest(other, "GET", "/api/v1/audit/events?name=app_version&status=ok&limit=10000");
    expect(events.length).toBeGreaterThanOrEqual(acknowledged.calls.length);
    const { entries } = await rest(other, "GET", `${AGENT}/kv?limit=1000`);
    expect(entries.map(({ key }) => key)).toEqual(expect.arrayContaining(acknowledged.entries));
    await Promise.all(acknowledged.keys.map((key) => rest(other, "GET", "/mcp/tools/list", undefined, key)));
    expect((await session.at(other).call("app_version")).result.isError).toBeUndefined();
    expect((await session.at(other).listen()).status).toBe(200);

    release();
    const statuses = async () =>
      (await rest(other, "GET", "/api/v1/schedules/job/runs")).runs.map(({ status }) => status);
    await expect.poll(async () => (await rest(other, "POST", "/api/v1/schedules/job/runs", {})).status).toBe("running");
    await expect.poll(statuses).toEqual(["ok", "interrupted"]);
  });

  test("in the middle of a change of skills leaves none of it to be seen", async () => {
    const { replicas, rest, query } = await serveReplicas(() => "");
    const [doomed, other] = replicas;
    const create = (name) => ({ op: "create", name, description: "A skill.", body: "Do it." });
    // The change waits at its last step, with its files written.
    await query(`create function stall() returns trigger language plpgsql as $$ begin
        perform pg_sleep(50); return new; end $$;
      create trigger stall before update on skill_revisions for each row execute function stall()`);
    const change = rest(doomed, "POST", `${AGENT}/skill-transitions`, { changes: ["one", "two"].map(create) });
    change.catch(() => {});
    const stalled = "from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
    await expect.poll(() => query(`select 1 ${stalled}`)).toHaveLength(1);
    const isWritten = () => existsSync(join(other.home, "agents/default/skills/two.md"));
    expect(isWritten()).toBe(true);
    await doomed.stop("SIGKILL");
    await query(`select pg_terminate_backend(pid) ${stalled}; drop trigger stall on skill_revisions`);

    expect((await rest(other, "GET", `${AGENT}/skills`)).skills).toEqual([]);
    expect(isWritten()).toBe(false);
    await rest(other, "POST", `${AGENT}/skill-transitions`, { changes: [create("two")] });
    expect((await rest(other, "GET", `${AGENT}/skill-revisions`)).revisions).toMatchObject([{ skill: "two" }]);
  });
});
