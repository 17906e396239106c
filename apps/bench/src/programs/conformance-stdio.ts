import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { ChangingLists } from "../conformance/fixture/changing-lists.js";
import { createFixtureServer } from "../conformance/fixture/server.js";

const lists = new ChangingLists();
serveStdio(() => createFixtureServer(lists, "connection"));
