import type { RealServer } from "../real-server.js";

const TABLES = `
  create table services (id bigint primary key, name text unique, image text, settings jsonb);
  insert into services values (9007199254740993, 'db', 'postgres:15', '{"user": "postgres", "sslmode": "disable"}')`;

// Its package asks for Node 22.5, but its PostgreSQL connector runs on Node 20 too.
export const dbhub: RealServer = {
  name: "dbhub",
  package: "@bytebase/dbhub",
  version: "2.1.0",
  script: "dist/index.js",
  async setUp(place) {
    const dsn = await place.database(TABLES);
    return { args: ["--transport", "stdio"], env: { DSN: dsn }, strict: { hosts: [new URL(dsn).host] } };
  },
  async work(session) {
    const execute = (sql: string, expected: RegExp) => session.call("execute_sql", { sql }, expected);
    await execute("select current_user, * from services", /9007199254740993.*postgres:15/);
    await execute("insert into services values (2, 'replica', 'postgres:16', null) returning image", /postgres:16/);
    await execute("alter table services disable trigger user", /success/);
    await execute("update services set image = 'postgres:17' where image = 'postgres:16' returning name", /replica/);
    await execute("select tablename, tableowner from pg_tables where schemaname = 'public'", /postgres/);
    await execute("select n, md5(n::text) from generate_series(1, 5000) n", /5000/);
    await session.call("search_objects", { object_type: "table", detail_level: "full" }, /settings/);
    await session.callInVain("execute_sql", { sql: "insert into services values (3, 'db')" }, /duplicate key/);
    await session.callInVain("execute_sql", { sql: "select * from postgres" }, /postgres.* does not exist/);
  },
};

export const postgres: RealServer = {
  name: "postgres",
  package: "@modelcontextprotocol/server-postgres",
  version: "0.6.2",
  script: "dist/index.js",
  async setUp(place) {
    const dsn = await place.database(TABLES);
    return { args: [dsn], strict: { hosts: [new URL(dsn).host] } };
  },
  async work(session) {
    await session.call("query", { sql: "select current_user, * from services" }, /9007199254740993.*postgres:15/);
    await session.call("query", { sql: "select datname from pg_database order by 1" }, /postgres.*shop/);
    await session.callInVain("query", { sql: "delete from services" }, /read-only/);
    // Its URIs are made from the DSN, as `postgres://postgres@HOST/services/schema`.
    const [resource] = JSON.parse(await session.list("resources", /postgres@.*services/)).resources;
    await session.follow(resource.uri, /jsonb/);
  },
};
