import { hash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { duration, holderOf, messageOf, PosternError, VERSION } from "@postern/core";
import { WebExchange } from "@postern/mcp-endpoint";
import { defineModule, type Reloaded } from "../module.js";
import { addressModule } from "./address.js";
import { agentsModule } from "./agents.js";
import { endpointsModule } from "./endpoints.js";
import { registryModule } from "./registry.js";
import { skillsModule } from "./skills.js";
import { storageModule } from "./storage.js";

const RELOAD = "reload";
// A message of its own: a replica of an older version would ignore a flag, and reload.
const DRY_RUN = "reload-dry-run";
const TRAITS = "traits";

const DIFFERENCES = {
  version: "runs another version",
  config: "has another configuration",
  skills: "has other skills, so its skills/ and agents/ are not on the shared volume",
  functions: "has other files in its functions/",
  middleware: "has other files in its middleware/",
};

/** The values that should be the same on every replica. */
type Traits = Record<keyof typeof DIFFERENCES, string>;

const digestOf = (value: unknown): string => hash("sha256", JSON.stringify(value));
const filesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder).sort() : []);

/** Coordinates replicas: reloads, `doctor` comparisons and forwarding of browser requests. SQLite has no replicas. */
export const replicasModule = defineModule({
  needs: [storageModule, addressModule, skillsModule, agentsModule, registryModule, endpointsModule],
  limits: {
    database_outage: duration
      .prefault("10s")
      .describe("How long a replica keeps its calls and streams once it has lost the database"),
  },
  open(context) {
    const { store, skills, agents, forwarder, home, config, limits, live, reload, events } = context;
    const { peers } = store;

    // Without the database a replica can't hear of a revocation or an emergency stop, so nothing may go on for long.
    let outage: NodeJS.Timeout | undefined;
    const giveUp = ({ message }: PosternError): void => {
      context.logger.error({ cause: message }, "This replica has given up its calls and streams");
      context.registry.cancelAll(new PosternError("cancelled", `This replica has given up its calls. ${message}`));
      context.endpoints.abandonParked();
      context.endpoints.endStreams();
    };
    store.onOutage((cause) => {
      if (!cause) clearTimeout(outage);
      outage = cause && (outage ?? setTimeout(giveUp, limits.database_outage, cause).unref());
    });
    context.onClose(() => clearTimeout(outage));

    const traits = async (): Promise<Traits> => {
      const lists = await Promise.all(agents.roster.list({}).map(({ name }) => skills.list(name)));
      return {
        version: VERSION,
        config: digestOf({ ...config(), database: null, api: { ...config().api, listen: null } }),
        skills: digestOf(lists.map((list) => list.skills.map(({ name, body }) => [name, body]))),
        functions: digestOf(filesIn(home.functions)),
        middleware: digestOf(filesIn(home.middleware)),
      };
    };
    peers?.on(TRAITS, async () => (live ? [peers.id, await traits()] : undefined));
    for (const message of [RELOAD, DRY_RUN]) {
      const dryRun = message === DRY_RUN;
      peers?.on(message, async () => {
        const { warnings } = await reload({ dryRun }).catch((error) => ({
          warnings: [`it ${dryRun ? "would keep" : "keeps"} its configuration: ${messageOf(error)}`],
        }));
        return warnings.map((warning) => `Replica ${peers.id}: ${warning}`);
      });
    }
    events.on("doctor", async () => {
      const others = await peers?.askAll<[string, Traits]>(TRAITS);
      if (!others) return [];
      const own = await traits();
      // Offline, don't compare config: this shell may lack variables that the replicas have.
      const compared = (Object.keys(own) as (keyof Traits)[]).filter((trait) => live || trait !== "config");
      const faults = others.flatMap(([id, theirs]) =>
        compared.map((trait) => theirs[trait] !== own[trait] && `Replica ${id} ${DIFFERENCES[trait]}.`),
      );
      return [{ name: "replicas", severity: "warning", faults, ok: `${others.length} more on this database.` }];
    });

    const replicas = {
      /** Reloads this replica and then, if that worked, the others. Each reads its own file. */
      async reloadAll({ dryRun }: { dryRun: boolean }): Promise<Reloaded> {
        const { changes, warnings } = await reload({ dryRun });
        const others = (await peers?.askAll<string[]>(dryRun ? DRY_RUN : RELOAD)) ?? [];
        return { changes, warnings: [...warnings, ...others.flat()] };
      },
      /** Forwards a browser's request to the replica that holds its ticket. Undefined if this one is to answer. */
      async answerAtHolder(ticket: string, request: Request, body: string): Promise<Response | undefined> {
        const exchange = new WebExchange(request);
        if (await forwarder?.forward(holderOf(peers, ticket), exchange, body)) return exchange.response;
        await store.catchUp();
        return undefined;
      },
    };
    return { replicas };
  },
});
