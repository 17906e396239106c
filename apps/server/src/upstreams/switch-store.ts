import { createTable, type Schema, type Store, TableCache } from "@postern/store";
import type { Switch, SwitchStore } from "@postern/tool-registry";

interface SwitchRow {
  /** The kind, a space, and the name. */
  id: string;
  switched_by: string;
  switched_at: number;
  reason: string | null;
  enforced: number;
  taken_over: number;
}

export const SWITCH_SCHEMA: Schema = {
  owner: "switches",
  migrations: [
    (db) =>
      createTable(
        db,
        "switches",
        {
          id: "key",
          switched_by: "text",
          switched_at: "bigint",
          reason: "text?",
          enforced: "integer",
          taken_over: "integer",
        },
        { notifyKey: "id" },
      ),
  ],
};

const SWITCHED = "switched off";

const idOf = ({ kind, name }: Pick<Switch, "kind" | "name">): string => `${kind} ${name}`;

/** Keeps the servers and tools that are switched off in the database. */
export async function openSwitchStore(store: Store): Promise<SwitchStore> {
  let onChange = (): void => {};
  const cache = new TableCache<SwitchRow, Switch>({
    store,
    schema: SWITCH_SCHEMA,
    table: "switches",
    key: "id",
    decode: ({ id, switched_by, switched_at, reason, enforced, taken_over }) => ({
      kind: id.startsWith("server ") ? "server" : "tool",
      name: id.slice(id.indexOf(" ") + 1),
      by: switched_by,
      at: switched_at,
      reason,
      enforced: enforced === 1,
      isTakenOver: taken_over === 1,
    }),
    onChange: () => onChange(),
  });
  await cache.reload();
  store.peers?.on(SWITCHED, () => cache.reload());
  return {
    list: () => cache.values(),
    async save(off) {
      const { by, at, reason, enforced, isTakenOver } = off;
      await cache.run(() =>
        cache.save({
          id: idOf(off),
          switched_by: by,
          switched_at: at,
          reason,
          enforced: Number(enforced),
          taken_over: Number(isTakenOver),
        }),
      );
      // The others could miss a switch that is turned on again straight away, and so cancel nothing.
      await store.peers?.askAll(SWITCHED);
    },
    remove: (target) => cache.run(() => cache.remove(idOf(target))),
    watch(listener) {
      onChange = listener;
    },
  };
}
