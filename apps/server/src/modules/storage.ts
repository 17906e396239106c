import { statfsSync, statSync } from "node:fs";
import { VAULT_SCHEMA, Vault } from "@postern/credentials";
import { databaseFault, databaseSchema, noteUsed, openDatabase } from "@postern/home";
import { defineModule } from "../module.js";

const GIB = 2 ** 30;

/** The database, and the vault that encrypts the secrets in it. */
export const storageModule = defineModule({
  config: { database: databaseSchema },
  schemas: [VAULT_SCHEMA],
  async open({ home, config, schemas, logger, live, events, onClose }) {
    const { url } = config().database;
    const store = await openDatabase(home, url, schemas, logger, live);
    onClose(() => store.close());
    const vault = await Vault.open({ store, keyFile: home.secretKey, key: process.env.POSTERN_SECRET_KEY });
    noteUsed(home, url);

    events.on("doctor", async () => {
      const fault = await databaseFault(home, { store, vault });
      const { bavail, bsize } = statfsSync(home.root);
      const free = `${((bavail * bsize) / GIB).toFixed(1)} GiB are free`;
      const exposed = [home.database, home.secretKey]
        .filter((file) => (statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o077)
        .map((file) => `Others can read ${file}. Run: chmod 600 ${file}`);
      return [
        { name: "database", severity: "error", faults: [fault], ok: "No damage was found." },
        { name: "disk", severity: "warning", faults: [bavail * bsize < GIB && `Only ${free}.`], ok: `${free}.` },
        { name: "home", severity: "error", faults: exposed, ok: "Its secrets are private." },
      ];
    });
    return { store, vault };
  },
});
