import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { type Postgres, queryPostgres, startPostgres } from "@postern/testkit/postgres-server";
import { LOOPBACK } from "../harness/processes.js";
import { scratchFolder } from "./peer.js";
import { serveShop } from "./shop-site.js";

/** What a server works on. Its paths and ports are the same in both runs, so that results can be equal. */
export class Workplace {
  readonly #root = scratchFolder();
  readonly #site: Server;
  #postgres: Postgres | undefined;
  /** The server's working folder, and the client's one root. */
  readonly folder: string = join(this.#root, "work");
  readonly home: string = join(this.#root, "home");
  /** The origin of a small web shop. */
  readonly site: string;

  static async open(): Promise<Workplace> {
    const site = createServer(serveShop).listen(0, LOOPBACK);
    await once(site, "listening");
    return new Workplace(site);
  }

  private constructor(site: Server) {
    this.#site = site;
    this.site = `http://${LOOPBACK}:${(site.address() as AddressInfo).port}`;
  }

  empty(): void {
    for (const folder of [this.folder, this.home]) {
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
      mkdirSync(folder);
    }
  }

  /** Makes a PostgreSQL database afresh with `sql`. Its DSN has the user and password `postgres`, as many do. */
  async database(sql: string): Promise<string> {
    if (!this.#postgres) {
      this.#postgres = await startPostgres();
      await queryPostgres(this.#postgres.url, "create role postgres superuser login password 'postgres'");
    }
    const { url } = this.#postgres;
    await queryPostgres(url, "drop database if exists shop with (force)");
    await queryPostgres(url, "create database shop owner postgres");
    const dsn = `postgresql://postgres:postgres@${new URL(url).host}/shop?sslmode=disable`;
    await queryPostgres(dsn, sql);
    return dsn;
  }

  async close(): Promise<void> {
    this.#site.close().closeAllConnections();
    await this.#postgres?.stop();
  }
}
