import { serveModel } from "@postern/testkit/model-server";
import { consoleGateway } from "../../../server/test/support/console.js";
import { withEvals } from "../../../server/test/support/evals.js";

/** A console's gateway with a scripted agent, whose model is "incumbent". */
export async function withAgent(script, { config, ...options } = {}) {
  const llm = { providers: [(await serveModel(script)).provider()] };
  const agents = [{ name: "default", llm_model: "incumbent", tools: ["*"] }];
  return withEvals(await consoleGateway({ ...options, config: { llm, agents, ...config } }));
}
