// Code mode: `speed` measures what scripts cost, and `drill` kills the gateway in the middle of them.
import { parseArgs } from "node:util";
import { killDrill } from "./scripts/kill-drill.js";
import { measureSpeed } from "./scripts/speed.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { kills: { type: "string", default: "30" }, seed: { type: "string", default: "1" } },
});

if (positionals[0] === "drill") await killDrill(Number(values.kills), values.seed);
else if (positionals[0] === "speed") await measureSpeed();
else throw new Error("Usage: scripts.js speed | drill [--kills N] [--seed TEXT]");
