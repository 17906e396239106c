import { EventEmitter, once } from "node:events";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  CreateMessageRequestSchema,
  CreateTaskResultSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  McpError,
  ResultSchema,
} from "@modelcontextprotocol/sdk/types.js";

const REQUEST_TIMEOUT_MS = 120_000;
const NOTIFICATION_TIMEOUT_MS = 15_000;
const CAPABILITIES = { roots: {}, sampling: {}, elicitation: { form: {}, url: {} } };

type Params = Record<string, unknown>;

/** A way to a server: direct, or through Postern. */
export interface Route {
  /** Each transport is another caller's: it has a process or a key of its own. */
  transport(): Promise<Transport>;
  /** What a tool or prompt is called on this route. */
  name(name: string): string;
  uri(uri: string): string;
  close(): Promise<void>;
}

export interface Step {
  label: string;
  /** The result or JSON-RPC error, with the questions and the progress that came before it. */
  answer: Params;
}

export interface Transcript {
  steps: Step[];
  /** Steps that did not do what the work expects. Two equal failures are no proof. */
  surprises: string[];
}

/** The SDK's client, which writes down all that it is told. */
export class Session {
  readonly #client = new Client({ name: "interop", version: "1" }, { capabilities: CAPABILITIES });
  readonly #route: Route;
  readonly #root: string;
  readonly #transcript: Transcript;
  readonly #others: Session[] = [];
  readonly #notifications = new EventEmitter();
  #questions: unknown[] = [];

  constructor(route: Route, root: string, transcript: Transcript) {
    this.#route = route;
    this.#root = root;
    this.#transcript = transcript;
    this.#client.fallbackNotificationHandler = async ({ method, params }) => {
      this.#notifications.emit(method, params);
    };
    this.#client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
    this.#client.setRequestHandler(CreateMessageRequestSchema, ({ params }) => {
      this.#questions.push(params);
      return { role: "assistant", model: "scripted", content: { type: "text", text: "A sampled answer" } };
    });
    this.#client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
      this.#questions.push(params);
      return { action: "accept", content: { name: "An elicited answer" } };
    });
  }

  async connect(): Promise<void> {
    await this.#client.connect(await this.#route.transport(), { timeout: REQUEST_TIMEOUT_MS });
  }

  /** Connects as a second caller. */
  async anotherCaller(): Promise<Session> {
    const other = new Session(this.#route, this.#root, this.#transcript);
    this.#others.push(other);
    await other.connect();
    return other;
  }

  /** Lists a kind of thing, such as `tools` or `resources/templates`. */
  list(kind: string, expected: RegExp): Promise<string> {
    return this.#step(`${kind}/list`, {}, "", expected, false);
  }

  /** Calls a tool, and resolves to the answer's JSON, which must match `expected`. */
  call(tool: string, args: Params, expected: RegExp): Promise<string> {
    return this.#step("tools/call", { name: this.#route.name(tool), arguments: args }, tool, expected, false);
  }

  /**
   * Calls a tool that its server runs only as a task. Postern takes an ordinary call and runs the task itself, so the
   * two exchanges have only their content in common.
   */
  async callAsTask(tool: string, args: Params, expected: RegExp): Promise<void> {
    if (this.#client.getServerCapabilities()?.tasks) {
      const params = { name: this.#route.name(tool), arguments: args, task: {} };
      const { task } = await this.#client.request({ method: "tools/call", params }, CreateTaskResultSchema);
      await this.#step("tasks/result", { taskId: task.taskId }, tool, expected, false);
    } else await this.call(tool, args, expected);
    const step = this.#transcript.steps.at(-1) as Step;
    step.answer = { content: step.answer.content };
  }

  /** Makes a call that the server answers with an error. */
  async callInVain(tool: string, args: Params, expected: RegExp): Promise<void> {
    await this.#step("tools/call", { name: this.#route.name(tool), arguments: args }, tool, expected, true);
  }

  /** Reads a resource by the URI that the server gives it. */
  async read(uri: string, expected: RegExp): Promise<void> {
    await this.#step("resources/read", { uri: this.#route.uri(uri) }, uri, expected, false);
  }

  /** Reads a resource by a URI from an earlier answer. */
  async follow(uri: string, expected: RegExp): Promise<void> {
    await this.#step("resources/read", { uri }, uri, expected, false);
  }

  async prompt(name: string, args: Params, expected: RegExp): Promise<void> {
    await this.#step("prompts/get", { name: this.#route.name(name), arguments: args }, name, expected, false);
  }

  async complete(prompt: string, argument: { name: string; value: string }, expected: RegExp): Promise<void> {
    const ref = { type: "ref/prompt", name: this.#route.name(prompt) };
    await this.#step("completion/complete", { ref, argument }, prompt, expected, false);
  }

  async subscribe(uri: string): Promise<void> {
    await this.#step("resources/subscribe", { uri: this.#route.uri(uri) }, uri, /\{/, false);
  }

  /** Does `cause`, and waits for the notification that it should bring. */
  async expectNotification(kind: string, cause: () => Promise<unknown>): Promise<void> {
    const label = `notifications/${kind}`;
    const arrival = once(this.#notifications, label, { signal: AbortSignal.timeout(NOTIFICATION_TIMEOUT_MS) });
    const [arrived] = await Promise.all([arrival.catch(() => undefined), cause()]);
    const { steps, surprises } = this.#transcript;
    steps.push({ label, answer: { ...arrived?.[0] } });
    if (!arrived) surprises.push(`step ${steps.length}: ${label} did not arrive`);
  }

  /** Writes down something that the work left outside the protocol, such as a file's text. */
  observe(label: string, value: unknown): void {
    this.#transcript.steps.push({ label, answer: { value } });
  }

  async close(): Promise<void> {
    await Promise.all([this.#client, ...this.#others].map((each) => each.close()));
  }

  async #step(method: string, params: Params, subject: string, expected: RegExp, fails: boolean): Promise<string> {
    const { steps, surprises } = this.#transcript;
    const label = `${method} ${subject}`.trim();
    this.#questions = [];
    const progress: unknown[] = [];
    // `ResultSchema` keeps fields that the SDK does not know.
    const reply: Params = await this.#client
      .request({ method, params }, ResultSchema, {
        timeout: REQUEST_TIMEOUT_MS,
        onprogress: (each) => progress.push(each),
      })
      .catch((error: unknown) => {
        if (!(error instanceof McpError)) throw error;
        return { isError: true, error: { code: error.code, message: error.message, data: error.data } };
      });
    // The SDK may drop a last report that arrives together with the result, so only the first is compared.
    steps.push({ label, answer: { ...reply, questions: this.#questions, progress: progress[0] } });
    const json = JSON.stringify(reply);
    if ((reply.isError === true) !== fails || !expected.test(json)) {
      const wanted = `${fails ? "an error" : "a result"} with ${expected}`;
      surprises.push(`step ${steps.length}, ${label}: expected ${wanted}, got ${json.slice(0, 600)}`);
    }
    return json;
  }
}
