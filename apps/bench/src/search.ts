// Measures tool search on MetaTool (Huang et al., github.com/HowieHwong/MetaTool), which is not part of this project.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Searchable, SearchIndex } from "@postern/tool-registry";
import { parse } from "csv-parse/sync";
import { plainBm25 } from "./search/plain-bm25.js";

const { values, positionals } = parseArgs({ options: { tuning: { type: "boolean" } }, allowPositionals: true });
const [checkout] = positionals;
if (!checkout) {
  console.error("Usage: search.js METATOOL_CHECKOUT [--tuning]");
  process.exit(2);
}
const read = (path: string): string => readFileSync(join(checkout, "dataset", path), "utf8");
const tools: Searchable[] = Object.entries<string>(JSON.parse(read("plugin_des.json"))).map(([name, description]) => ({
  name,
  description,
}));

// Split by the wanted tool, so that no query for a tool in the test half was seen while tuning.
const isForTuning = (tool: string): boolean => (hash("sha256", tool, "buffer")[0] as number) % 2 === 0;
const all = parse<{ Query: string; Tool: string }>(read("data/all_clean_data.csv"), { columns: true });
const queries = all.filter(({ Tool }) => isForTuning(Tool) === Boolean(values.tuning));

function recallAt5(rank: (query: string) => string[]): string {
  const found = queries.filter(({ Query, Tool }) => rank(Query).slice(0, 5).includes(Tool));
  return (found.length / queries.length).toFixed(3);
}

const index = await SearchIndex.build(tools, (tool) => tool);
console.log(`${values.tuning ? "Tuning" : "Test"} half: ${queries.length} queries, over all ${tools.length} tools`);
console.log(`recall@5, Postern:    ${recallAt5((query) => index.search(query, 5).map(({ name }) => name))}`);
console.log(`recall@5, plain BM25: ${recallAt5(plainBm25(tools))}`);

const pick = (at: number): Searchable => tools[at % tools.length] as Searchable;
const many = Array.from({ length: 10_000 }, (_, at) => ({
  name: `${pick(at).name}_${at}`,
  description: `${pick(at).description} ${pick(at * 7 + Math.floor(at / tools.length)).description}`,
}));
const startedAt = performance.now();
const large = await SearchIndex.build(many, (tool) => tool);
const built = performance.now() - startedAt;
const times = queries.slice(0, 2000).map(({ Query }) => {
  const before = performance.now();
  large.search(Query, 10);
  return performance.now() - before;
});
const percentile = (share: number): string =>
  (times.sort((a, b) => a - b)[Math.floor(times.length * share)] as number).toFixed(2);
console.log(
  `10,000 tools: indexed in ${built.toFixed(0)} ms; a query takes ${percentile(0.5)} ms at p50, ${percentile(0.99)} ms at p99`,
);
