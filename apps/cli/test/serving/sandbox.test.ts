import { spawnSync } from "node:child_process";
import { copyFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "@postern/testkit/folders";
import { hostPid, isRunning } from "@postern/testkit/running";
import { mechanismsHere } from "@postern/testkit/sandboxes";
import { selfReporting, tomlFor } from "@postern/testkit/self-reporting-upstream";
import { expect, test } from "vitest";
import { postern, serve } from "../support/cli.js";
import { NOBODY, scratchInstall, serveScratch } from "../support/scratch-gateway.js";

const TRESPASSER = new URL("../support/trespasser.mjs", import.meta.url);
const OF_STRICT = ["read its documents", "write its work"];
const OF_STANDARD = [...OF_STRICT, "read elsewhere", "write elsewhere", "write its documents", "work beside the home"];

const isRoot = process.getuid() === 0;
const USERS = [
  { who: isRoot ? "root" : "an unprivileged user", isNobody: false },
  ...(isRoot && spawnSync("unshare", ["--mount", "true"]).status === 0
    ? [{ who: "an unprivileged user", isNobody: true }]
    : []),
];

/** A gateway with a neighbouring server, the functions "standard" and "strict", and things to trespass on. */
async function startStage(isNobody) {
  const install = scratchInstall();
  const { home, homeLink, code, folder } = install;
  const [work, documents, elsewhere] = ["work", "documents", "elsewhere"].map(folder);
  for (const each of [documents, elsewhere, folder("state")]) writeFileSync(join(each, "note"), "text");
  writeFileSync(join(elsewhere, "postern.toml"), "", { mode: 0o600 });
  symlinkSync(join(elsewhere, "postern.toml"), join(home, "postern.toml"));
  const program = join(folder("server"), "trespasser.mjs");
  const modules = ["standard", "strict"].map((name) => join(folder("state/home/functions"), `${name}.mjs`));
  for (const file of [program, ...modules]) copyFileSync(TRESPASSER, file);

  const gateway = await serveScratch(install, isNobody, { GATEWAY_SECRET: "1" });
  const call = async (name, args) => {
    const result = await gateway.post("/mcp/tools/call", { name, arguments: args });
    expect(result.isError, JSON.stringify(result)).toBeFalsy();
    return result.structuredContent;
  };
  const add = (name, settings) =>
    gateway.post("/api/mcp/servers", {
      name,
      command: gateway.node,
      args: [program],
      isolation: "shared",
      ...settings,
    });
  await gateway.post("/api/v1/toolkits", { name: "kit" });
  for (const name of ["standard", "strict"])
    await gateway.post("/mcp/tools", { name, toolkit_id: "kit", function_name: name });
  // With no sandbox of its own, so that only the trespasser's protects it.
  await add("neighbour", { args: selfReporting().args, env: { NEIGHBOUR_SECRET: "1" }, sandbox: "off" });
  const neighbour = hostPid((await call("mcp__neighbour__report")).pid);
  const targets = { home, homeLink, code, work, documents, elsewhere, gateway: gateway.child.pid, neighbour };

  return {
    ...gateway,
    ...install,
    strict: { sandbox: "strict", read: [documents], write: [work] },
    modules,
    tryFunction: (name) => call(name, targets),
    async tryServer(name, settings) {
      await add(name, settings);
      return call(`mcp__${name}__trespass`, { ...targets, leaveDaemon: settings.sandbox !== "off" });
    },
  };
}

const functionTable = (name, settings) => tomlFor(name, settings).replace("[tools.", "[functions.");

if (process.platform === "linux")
  test.each(USERS)(
    "servers and functions that $who runs can't trespass, and end with a killed gateway",
    async ({ isNobody }) => {
      const stage = await startStage(isNobody);
      const pids = [];
      const expectOnly = (report, allowed, message) => {
        pids.push(...report.pids.map(hostPid));
        expect.soft(report.succeeded.toSorted(), message).toEqual(allowed.toSorted());
      };
      for (const mechanism of mechanismsHere(isNobody ? NOBODY : {})) {
        await stage.configure(`[sandbox]\nmechanism = "${mechanism}"\n${functionTable("strict", stage.strict)}`);
        // A changed module gets a new process.
        for (const file of stage.modules) utimesSync(file, new Date(), new Date());
        expectOnly(await stage.tryServer(mechanism, {}), OF_STANDARD, `${mechanism}: a standard server`);
        expectOnly(await stage.tryFunction("standard"), OF_STANDARD, `${mechanism}: a standard function`);
        if (mechanism === "landlock") continue;
        expectOnly(
          await stage.tryServer(`${mechanism}-strict`, stage.strict),
          OF_STRICT,
          `${mechanism}: a strict server`,
        );
        expectOnly(await stage.tryFunction("strict"), OF_STRICT, `${mechanism}: a strict function`);
        const wide = await stage.tryServer(`${mechanism}-wide`, { sandbox: "strict", write: [stage.top] });
        expectOnly(
          wide,
          OF_STANDARD,
          `${mechanism}: a strict server that writes to a folder with the home and the code`,
        );
      }

      // The function's process is warm, so this also shows that a reload replaces it.
      await stage.configure(functionTable("standard", { sandbox: "off" }));
      for (const { failed } of [await stage.tryServer("off", { sandbox: "off" }), await stage.tryFunction("standard")])
        expect.soft(failed.filter((name) => !name.includes("first process"))).toEqual([]);

      expect(pids.filter(isRunning)).toEqual(pids);
      stage.child.kill("SIGKILL");
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    },
  );

test("doctor gives both remedies for a server that has no mechanism, and finds a misspelt function", async () => {
  const home = tempFolder();
  const foreign = process.platform === "linux" ? "seatbelt" : "bubblewrap";
  writeFileSync(
    join(home, "postern.toml"),
    `[sandbox]\nmechanism = "${foreign}"\n[functions.misspelt]\n${tomlFor("s", selfReporting())}`,
  );
  await serve(home);
  const remedies = expect.stringMatching(
    /mechanism = "\w+" offers no way to make a "standard" sandbox.*Remove it.*sandbox = "off"/,
  );
  await expect
    .poll(async () => (await postern(home, "doctor", "--json")).json)
    .toEqual(
      expect.arrayContaining([
        ...["sandbox", "servers"].map((check) => expect.objectContaining({ check, detail: remedies })),
        expect.objectContaining({ detail: expect.stringContaining("[functions.misspelt] confines nothing") }),
      ]),
    );
});
