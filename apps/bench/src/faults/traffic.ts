// The fault drill's calls. Each has a text of its own, which its answer, its audit row and its server's ledger repeat.
import { setTimeout as sleep } from "node:timers/promises";
import { mcp, Refusal, send } from "../harness/rpc.js";
import { refresh, type Tokens } from "../harness/sign-in.js";
import { IDLE_TIMEOUT_MS, type ServerId } from "./upstreams.js";

/** A key, or a client that has signed in with one. */
export type Caller = { name: string } & ({ key: string } | { tokens: Tokens });

const CALLS_AT_ONCE_EACH = 8;
const REFRESH_INTERVAL_MS = 50;

const bearerOf = (caller: Caller): string => ("key" in caller ? caller.key : caller.tokens.access_token);

export class Traffic {
  /** The text of each call that succeeded. */
  readonly answered = new Set<string>();
  readonly counts = { sent: 0, scripts: 0, refreshes: 0 };
  readonly #url: string;
  readonly #codeUrl: string;
  readonly #callers: Caller[];
  readonly #faults: string[];

  constructor(urls: { url: string; codeUrl: string }, callers: Caller[], faults: string[]) {
    this.#url = urls.url;
    this.#codeUrl = urls.codeUrl;
    this.#callers = callers;
    this.#faults = faults;
  }

  /** Keeps every caller busy, and repeats each of `beside`, for as long as `goOn` allows. */
  async run(goOn: () => boolean, ...beside: (() => Promise<unknown>)[]): Promise<void> {
    const works = this.#callers.flatMap((caller, at) => [
      ...Array.from({ length: CALLS_AT_ONCE_EACH }, () => () => this.#callBusyServer(caller)),
      () => ("key" in caller ? this.#runScript(caller) : this.#refresh(caller)),
      // Each start costs a process, so only some callers wake the idle server.
      ...(at % 3 === 0 ? [() => this.#callIdleServer(caller)] : []),
    ]);
    await Promise.all(
      [...works, ...beside].map(async (work) => {
        while (goOn()) await work();
      }),
    );
  }

  #nextText(caller: Caller, tool: string): string {
    return `${tool} ${++this.counts.sent} by ${caller.name}`;
  }

  /** These servers are killed and restarted, so a call may fail. One client in 199 leaves without waiting. */
  async #callBusyServer(caller: Caller): Promise<void> {
    const { sent } = this.counts;
    const signal = sent % 199 === 0 ? AbortSignal.timeout(1) : undefined;
    const failure = await this.#call(caller, sent % 2 ? "shared" : "strict", sent % 3 ? "read" : "write", signal);
    if (failure) await sleep(20);
  }

  /** Calls just before, while and just after its process is ended as idle. Nothing upsets it, so no call may fail. */
  async #callIdleServer(caller: Caller): Promise<void> {
    const failure = await this.#call(caller, "idle", "write");
    if (failure && failure !== "no answer") this.#faults.push(`A call to the idle server failed: ${failure}`);
    await sleep(IDLE_TIMEOUT_MS * (0.9 + (this.counts.sent % 21) / 100));
  }

  async #call(caller: Caller, server: ServerId, tool: string, signal?: AbortSignal): Promise<string | undefined> {
    const text = this.#nextText(caller, tool);
    const params = { name: `mcp__${server}__${tool}`, arguments: { text } };
    const reply =
      "key" in caller && this.counts.sent % 5 === 0
        ? send(`${this.#url}/mcp/tools/call`, caller.key, { body: params, signal })
        : mcp(`${this.#url}/mcp`, bearerOf(caller), "tools/call", params, signal);
    return this.#judge(reply, [text]);
  }

  async #runScript(caller: Caller): Promise<void> {
    const texts = [this.#nextText(caller, "write"), this.#nextText(caller, "write")];
    const code = `const [one, other] = ${JSON.stringify(texts)};
      const both = [tools.mcp__shared__write({ text: one }), tools.mcp__strict__write({ text: other })];
      return (await Promise.all(both)).join();`;
    const reply = mcp(this.#codeUrl, bearerOf(caller), "tools/call", { name: "run_code", arguments: { code } });
    if (await this.#judge(reply, texts)) await sleep(20);
    else this.counts.scripts++;
  }

  /** A call that succeeds must have its own answer, and no caller is ever turned away. Returns why a call failed. */
  async #judge(reply: Promise<string>, texts: string[]): Promise<string | undefined> {
    const said = await reply.catch((error: unknown) => (error instanceof Refusal ? error : undefined));
    if (said === undefined) return "no answer";
    if (said instanceof Refusal) {
      if (said.status === 401) this.#faults.push(`"${texts[0]}" was turned away: ${said.message}`);
      return said.message;
    }
    const body = JSON.parse(said);
    const { content, isError } = body.result ?? body;
    if (!content || isError) return said;
    if (content[0].text !== texts.join()) this.#faults.push(`"${texts}" was answered "${content[0].text}".`);
    for (const text of texts) this.answered.add(text);
    return undefined;
  }

  /** A refresh whose reply was lost is sent again, as a real client's is, and must not end the authorization. */
  async #refresh(caller: Caller & { tokens: Tokens }): Promise<void> {
    try {
      caller.tokens = await refresh(this.#url, caller.tokens);
      this.counts.refreshes++;
    } catch (error) {
      if (error instanceof Refusal) this.#faults.push(`The refresh of ${caller.name} was refused: ${error.message}`);
    }
    await sleep(REFRESH_INTERVAL_MS);
  }
}
