import { statfsSync, statSync } from "node:fs";
import { messageOf } from "@postern/core";
import { VAULT_SCHEMA, Vault } from "@postern/credentials";
import { databaseSchema } from "../config/config-file.js";
import { damageOf } from "../damage.js";
import { openDatabase } from "../database.js";
import { noteUsed } from "../home-state.js";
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
      const damage = await damageOf({ home, store, vault }).catch(messageOf);
      const fault = damage && `It is damaged: ${damage}. Restore a backup into a new home, with: postern restore`;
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
