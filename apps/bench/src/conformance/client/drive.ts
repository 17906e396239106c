import { type Era, Json, type JsonObject, LoginRequired } from "@postern/mcp-wire";
import { Tickets } from "@postern/store";
import { NamespacedServer, PatternRunner } from "@postern/tool-registry";
import { agreeableCaller } from "./caller.js";
import { SERVER_ID, type Stack } from "./stack.js";

/** More than Postern asks for, so that the limit which the suite sees is Postern's own. */
const MAX_LOGINS = 6;

export interface Script {
  era: Era;
  /** By tool. Any other tool gets none. */
  arguments: Record<string, JsonObject>;
}

async function logIn({ upstreams, accounts }: Stack): Promise<void> {
  const { target } = upstreams.get(SERVER_ID).upstream;
  const { url, finish } = await accounts.login({ target, user: "" }, Tickets.newId());
  const { headers } = await fetch(url, { redirect: "manual" });
  await finish(new URL(headers.get("location") ?? "").searchParams);
}

/** Uses all that the server offers. `invoke` is below validation, which would stop arguments that are wrong on purpose. */
async function useEverything({ upstreams }: Stack, script: Script, patterns: PatternRunner): Promise<void> {
  const { upstream } = upstreams.get(SERVER_ID);
  await upstream.starting;
  const { state, error = "" } = upstream.status;
  if (state !== "connected") throw state === "needs_login" ? new LoginRequired(error) : new Error(error);

  const server = new NamespacedServer(
    upstream,
    upstream.listing,
    { ...upstream.listing, held: new Set(), problems: [] },
    patterns,
  );
  for (const tool of server.tools) {
    const params = Json.of<JsonObject>({ arguments: script.arguments[tool.ownName] ?? {} });
    await tool.invoke(params, agreeableCaller(script.era), undefined);
  }
  for (const { ownName: name } of server.prompts)
    await server.relay({ method: "prompts/get", params: Json.of({ name }) }, agreeableCaller(script.era));
  for (const { ownName: uri } of server.resources)
    await server.relay({ method: "resources/read", params: Json.of({ uri }) }, agreeableCaller(script.era));
}

/** Acts as an operator and a client would: logs in whenever Postern says to, and tries again. */
export async function drive(stack: Stack, script: Script): Promise<void> {
  const patterns = new PatternRunner();
  for (let logins = 0; ; logins++) {
    try {
      return await useEverything(stack, script, patterns);
    } catch (error) {
      if (!(error instanceof LoginRequired) || logins === MAX_LOGINS) throw error;
      await logIn(stack);
    }
  }
}
