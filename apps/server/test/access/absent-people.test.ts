import { startIssuer } from "@postern/testkit/issuer";
import { serveModel } from "@postern/testkit/model-server";
import { expect, test } from "vitest";
import { databaseOf } from "../support/database.js";
import { startGateway } from "../support/gateway.js";

const planners = { name: "planners", scopes: ["schedules:write"] };
const readers = { name: "readers", scopes: ["schedules:read"] };

/** Ada, a planner, has made a schedule. */
async function withSchedule() {
  const [issuer, model] = [await startIssuer(), await serveModel(() => "done")];
  const config = {
    auth: { oidc: { issuer: issuer.url, audience: "postern", groups: [planners, readers] } },
    llm: { providers: [model.provider("openai")] },
    agents: ["default", "other"].map((name) => ({ name, llm_model: name })),
  };
  let gateway = await startGateway({ config });
  const token = (groups, iat) => issuer.sign({ aud: "postern", sub: "ada", groups, iat });
  const job = { name: "job", agent: "default", schedule: "@every 1h" };
  expect((await gateway.rest(await token(["planners"], 1000), "POST", "/api/v1/schedules", job)).status).toBe(201);
  return {
    config,
    call: async (groups, iat) => gateway.rest(await token(groups, iat), "GET", "/api/v1/schedules"),
    /** Restarts the gateway with the schedule due, and gives how that run ended. */
    async nextRun(...statements) {
      const runs = async () => (await gateway.run("schedules.runs", { name: "job" })).runs;
      const before = (await runs()).length;
      await gateway.close();
      const database = await databaseOf(gateway.home);
      await database.exec("update schedules set next_at = 1", ...statements);
      await database.close();
      gateway = await startGateway({ config, home: gateway.home });
      await expect
        .poll(async () => (await runs()).filter(({ status }) => status !== "running"))
        .toHaveLength(before + 1);
      return (await runs())[0];
    },
  };
}

test("a person's schedule follows their newest token, across restarts", async () => {
  const { call, nextRun } = await withSchedule();
  expect((await nextRun()).status).toBe("ok");
  expect((await call([], 2000)).status).toBe(403);
  await call(["planners"], 1000);
  expect(await nextRun()).toMatchObject({ status: "skipped", detail: expect.stringContaining("schedules:write") });
  await call(["planners"], 3000);
  expect((await nextRun()).status).toBe("ok");
});

test("a person's schedule is skipped once their group loses the agent, or the issuer is another", async () => {
  const { config, nextRun } = await withSchedule();
  config.auth.oidc.groups = [{ ...planners, agents: ["other"] }];
  expect((await nextRun()).status).toBe("skipped");
  Object.assign(config.auth.oidc, { groups: [planners], issuer: `${config.auth.oidc.issuer}/other` });
  expect((await nextRun()).status).toBe("skipped");
});

test("a schedule from before claims were stored runs while a group that its person could be in allows it", async () => {
  const { config, nextRun } = await withSchedule();
  expect((await nextRun("delete from last_claims")).status).toBe("ok");
  config.auth.oidc.groups = [readers, { ...planners, claim: "sub", name: "bob" }];
  expect((await nextRun()).status).toBe("skipped");
});

test("a person's schedule is suspended once they have had no token for a while, until they come back", async () => {
  const { call, nextRun } = await withSchedule();
  const suspended = { status: "skipped", detail: expect.stringContaining("limits.person_absence") };
  expect(await nextRun(`update last_claims set claims = replace(claims, '"exp":', '"exp":1,"was":')`)).toMatchObject(
    suspended,
  );
  await call(["planners"], 2000);
  expect((await nextRun()).status).toBe("ok");
  expect((await nextRun("delete from last_claims")).status).toBe("ok");
  expect(await nextRun("update last_claims set issued_at = 1")).toMatchObject(suspended);
});
