import { type Principal, Serial } from "@postern/core";
import { ChatApp } from "./chat-app.js";
import type { ChatAppConfig } from "./config.js";
import type { ChatAppsOptions } from "./context.js";
import { People } from "./people.js";

/** Other settings are read as they are needed, so a reload that changes them keeps the connection. */
const CONNECTION_SETTINGS = ["type", "token", "app_token", "api_url"] as const;

const isSameBot = (one: ChatAppConfig, other: ChatAppConfig | undefined): boolean =>
  CONNECTION_SETTINGS.every((key) => one[key] === other?.[key]);

/** The configured chat apps. Nothing is connected until `start`. */
export class ChatApps {
  readonly #options: ChatAppsOptions;
  readonly #people: People;
  readonly #apps = new Map<string, ChatApp>();
  readonly #changes = new Serial();
  #isStopping = false;

  constructor(options: ChatAppsOptions) {
    this.#options = options;
    this.#people = new People(options, options.config);
  }

  /** Connects the apps in the background. Call it again after a reload. */
  async start(): Promise<void> {
    const apps = await this.#current();
    if (!this.#isStopping) for (const app of apps.values()) app.start();
  }

  /** The principal with this id, if it is that of a person who may talk in a tied chat. */
  speaker(id: string): Principal | undefined {
    return this.#people.speaker(id);
  }

  /** Makes one attempt to post a channel's reply, and returns the reason if that failed. */
  async deliver(
    to: { app: string; chat: string },
    reply: { id: string; text: string },
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const app = (await this.#current()).get(to.app);
    if (!app) return `there is no chat app "${to.app}"`;
    return app.deliver(to.chat, reply.id, reply.text, signal).then(
      () => undefined,
      (thrown: unknown) => app.describe(thrown),
    );
  }

  /** Asks each app about its tokens, permissions and chats, for `postern doctor`. */
  async examine(): Promise<{ errors: string[]; warnings: string[] }> {
    const reports = await Promise.all(
      [...(await this.#current())].map(async ([name, app]) => ({ name, ...(await app.examine()) })),
    );
    const all = (kind: "errors" | "warnings"): string[] =>
      reports.flatMap((report) => report[kind].map((fault) => `chat_apps.${report.name}: ${fault}.`));
    return { errors: all("errors"), warnings: all("warnings") };
  }

  /** Stops taking events. The replies of turns that are ending can be delivered until `close`. */
  async stopListening(): Promise<void> {
    this.#isStopping = true;
    await this.#changes.run(() => Promise.all([...this.#apps.values()].map((app) => app.resign())));
  }

  async close(): Promise<void> {
    this.#isStopping = true;
    await this.#changes.run(() => Promise.all([...this.#apps.values()].map((app) => app.close())));
  }

  /** Opens and closes apps until they are those of the configuration in force. */
  #current(): Promise<ReadonlyMap<string, ChatApp>> {
    return this.#changes.run(async () => {
      const configured = new Map(Object.entries(this.#options.config().chat_apps));
      for (const [name, app] of this.#apps) {
        if (isSameBot(app.opened, configured.get(name))) continue;
        this.#apps.delete(name);
        await app.close();
      }
      for (const [name, settings] of configured)
        if (!this.#apps.has(name))
          this.#apps.set(name, await ChatApp.open(name, settings, this.#people, this.#options));
      return this.#apps;
    });
  }
}
