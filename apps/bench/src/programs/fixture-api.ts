// The reading tool's work, as a plain HTTP API that wants a bearer token.
import { createServer } from "node:http";
import { parseArgs } from "node:util";
import { API_TOKEN, searchAnswer } from "../bench/fixture-tools.js";
import { onBody } from "../bench/framing.js";

const { values: flags } = parseArgs({ options: { port: { type: "string" } } });

// Idle connections outlast the other targets' turns.
createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
  if (request.headers.authorization !== `Bearer ${API_TOKEN}`) return void response.writeHead(401).end();
  onBody(request, (body) => response.setHeader("content-type", "text/plain").end(searchAnswer(JSON.parse(body))));
}).listen(Number(flags.port), "127.0.0.1");
