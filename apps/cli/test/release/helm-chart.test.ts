import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseToml } from "@postern/core";
import { checkConfigFile, createGateway } from "@postern/server";
import { tempFolder } from "@postern/testkit/folders";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { blocksOf } from "../support/manual.js";

const CHART = join(import.meta.dirname, "../../../../deploy/helm/postern");
const REQUIRED = { image: { repository: "registry.example.com/postern" }, existingSecret: "postern" };
const [ONE, SEVERAL] = blocksOf("docs/kubernetes.md", "yaml").map((block) => parse(block));

function helm(command, values) {
  const file = join(tempFolder(), "values.json");
  writeFileSync(file, JSON.stringify({ ...REQUIRED, ...values }));
  return spawnSync("helm", [...command.split(" "), CHART, "--values", file], { encoding: "utf8" });
}

/** The chart's objects by kind, and a home that has its postern.toml. */
function render(values) {
  expect(helm("lint --strict", values)).toMatchObject({ status: 0 });
  const { stdout, stderr } = helm("template postern", values);
  expect(stderr).toBe("");
  const objects = Object.fromEntries(parseAllDocuments(stdout).map((each) => [each.get("kind"), each.toJS()]));
  const [home, toml] = [tempFolder(), objects.ConfigMap.data["postern.toml"]];
  writeFileSync(join(home, "postern.toml"), toml);
  const pod = objects.Deployment.spec.template.spec;
  for (const { volumeMounts } of [...pod.initContainers, ...pod.containers])
    expect(pod.volumes.map(({ name }) => name)).toEqual(expect.arrayContaining(volumeMounts.map(({ name }) => name)));
  return { ...objects, home, pod, config: parseToml(toml, "postern.toml", "invalid_config") };
}

const errorsIn = async (home) =>
  (await checkConfigFile(join(home, "postern.toml"))).filter(({ status }) => status === "error");

describe.skipIf(spawnSync("helm", ["version"]).error)("the Helm chart", () => {
  test("runs one replica on a volume, whose gateway answers its probes and its service's name", async () => {
    const { home, pod, config, Deployment, PersistentVolumeClaim, Ingress } = render(ONE);
    expect(Deployment.spec).toMatchObject({ replicas: 1, strategy: { type: "Recreate" } });
    expect([PersistentVolumeClaim.spec.accessModes, Ingress, config.database]).toEqual([
      ["ReadWriteOnce"],
      undefined,
      undefined,
    ]);
    expect(await errorsIn(home)).toEqual([]);

    const gateway = await createGateway({ home });
    onTestFinished(() => gateway.close());
    const statusOf = async (host, path) =>
      (await gateway.fetch(new Request(`http://${host}${path}`, { headers: { host } }))).status;
    const [{ startupProbe, livenessProbe, readinessProbe }] = pod.containers;
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe])
      expect(await statusOf(httpGet.httpHeaders[0].value, httpGet.path)).toBe(200);
    expect(await statusOf("postern.default.svc:8080", "/mcp")).toBe(401);
    expect(await statusOf("elsewhere.example.com", "/mcp")).toBe(403);
  });

  test("runs several replicas on PostgreSQL behind an ingress, with secrets only from the Secret", async () => {
    const { home, pod, config, Deployment, Ingress } = render(SEVERAL);
    expect(Deployment.spec).toMatchObject({ replicas: 3, strategy: { type: "RollingUpdate" } });
    expect(Ingress.spec).toMatchObject({ tls: [{ hosts: ["mcp.example.com"] }], rules: [{ host: "mcp.example.com" }] });
    expect(config).toMatchObject({ database: { url: `\${DATABASE_URL}` }, api: { external_url: SEVERAL.externalUrl } });
    const [{ env, volumeMounts }] = pod.containers;
    expect(env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef.key ?? [])).toEqual([
      "POSTERN_SECRET_KEY",
      "DATABASE_URL",
    ]);
    expect(volumeMounts.filter(({ name }) => name === "data").map(({ subPath }) => subPath)).toEqual([
      "skills",
      "agents",
      "functions",
    ]);
    expect(await errorsIn(home)).toEqual([]);
  });

  test("passes numbers and odd text on unchanged", async () => {
    const given = {
      limits: { sessions_per_key: 1_000_000 },
      tools: { notes: { command: "node", args: ['a "b" #c\n{{ d }} \\ é'] } },
    };
    const { home, config, PersistentVolumeClaim } = render({
      database: "postgres",
      replicas: 2,
      persistence: { enabled: false },
      config: given,
    });
    expect(config).toMatchObject(given);
    expect([PersistentVolumeClaim, await errorsIn(home)]).toEqual([undefined, []]);
  });

  test.each([
    [{ image: { repository: "" } }, "No image is published"],
    [{ existingSecret: "" }, "Set existingSecret"],
    [{ replicas: 2 }, "SQLite serves one replica"],
    [{ persistence: { enabled: false } }, "SQLite needs persistence.enabled"],
    [{ persistence: { accessMode: "ReadWriteMany" } }, "a disk of its own"],
    [{ database: "postgres", replicas: 2 }, "Replicas share their skills"],
    [{ database: "postgres", persistence: { enabled: false }, config: { agents: [{ name: "a" }] } }, "Agents need"],
    [{ ingress: { enabled: true } }, "https externalUrl"],
    [{ config: { database: { url: "postgres://db/postern" } } }, "The chart sets database"],
    [{ replicaCount: 2 }, "replicaCount"],
  ])("refuses %j", (values, message) => {
    expect(helm("template postern", values)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});
