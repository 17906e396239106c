import { KEY_SCHEMA, Keyring, RateLimiter } from "@postern/scopes";
import { endedReason } from "../events.js";
import { defineModule } from "../module.js";
import { storageModule } from "./storage.js";

const WEEK_MS = 7 * 86_400_000;

/** API keys, and the rate limits of all callers. */
export const keysModule = defineModule({
  needs: [storageModule],
  schemas: [KEY_SCHEMA],
  async open({ store, events, onClose }) {
    const keys = await Keyring.open(store);
    onClose(() => keys.close());
    keys.onEnded((principal) => events.emit("principalEnded", principal, endedReason(principal)));

    events.on("doctor", () => {
      const working = keys.list().filter(({ row }) => keys.isLive(row.id));
      const expiring = working
        .filter(({ row }) => row.expires_at !== null && row.expires_at < Date.now() + WEEK_MS)
        .map(({ row }) => `"${row.name}" expires within a week.`);
      return [{ name: "keys", severity: "warning", faults: expiring, ok: `${working.length} in force.` }];
    });
    return { keys, rates: new RateLimiter() };
  },
});
