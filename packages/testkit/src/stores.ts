import { onTestFinished } from "vitest";
import { tempFile } from "./folders.js";
import { onPostgres, tempDatabase } from "./postgres.js";

type Dialect = "sqlite" | "postgres";

/** The two functions of `@postern/store`. They are passed in, because that package's tests depend on this one. */
interface StoreOpeners<Store, Logger> {
  openSqliteStore(file: string): Store;
  openPostgresStore(url: string, logger?: Logger): Promise<Store>;
}

/** Fixtures for empty stores. The dialect defaults to that of the Vitest project that is running. */
export function storeFixtures<Store extends { close(): Promise<void> }, Logger>(openers: StoreOpeners<Store, Logger>) {
  /** An empty database. Each `open` gives another store on it, closed when the test ends. */
  async function emptyDatabase(dialect: Dialect = onPostgres ? "postgres" : "sqlite") {
    const url = dialect === "postgres" ? await tempDatabase() : tempFile();
    async function open(logger?: Logger): Promise<Store> {
      const store =
        dialect === "postgres" ? await openers.openPostgresStore(url, logger) : openers.openSqliteStore(url);
      onTestFinished(() => store.close());
      return store;
    }
    return { url, open };
  }
  return { emptyDatabase, emptyStore: async (dialect?: Dialect) => (await emptyDatabase(dialect)).open() };
}
