import { CHAT_PREFIX, foldCase, hasScope, type Principal, personOf, type Scope } from "@postern/core";
import type { ChannelSettings, ChatAppConfig, ChatAppsConfig } from "./config.js";

/** What the rest of the gateway knows of people. */
export interface Directory {
  /** A person's keys, invitation and sign-in, each with whether it still works. */
  credentialsOf(person: string): { principal: Principal; works: boolean }[];
  /** The principal with that id, even if it has ended. */
  principalOf(id: string): Principal | undefined;
}

/** Someone who signs in, or was invited, has a prefix before their name. */
const bare = (name: string): string => name.replace(/^(?:oidc|invited|chat):/, "");

/** Who may talk in a channel: the app's user id, and the person. */
export const membersOf = ({ members }: ChannelSettings, app: ChatAppConfig): Record<string, string> =>
  members ?? app.approvers;

/** Turns an app's users into principals. Being listed grants deciding or talking; only `admin` comes from elsewhere. */
export class People {
  readonly #directory: Directory;
  readonly #config: () => ChatAppsConfig;

  constructor(directory: Directory, config: () => ChatAppsConfig) {
    this.#directory = directory;
    this.#config = config;
  }

  /** The principal of the user, if they are in `listed` and their access has not ended. */
  find(listed: Record<string, string>, user: string, scopes: Scope[] = []): Principal | undefined {
    return Object.hasOwn(listed, user) ? this.#principalOf(bare(listed[user] as string), scopes) : undefined;
  }

  /** The principal with this id, while its person may still talk in some channel. */
  speaker(id: string): Principal | undefined {
    if (!id.startsWith(CHAT_PREFIX)) return undefined;
    const { chat_apps, channels } = this.#config();
    const person = id.slice(CHAT_PREFIX.length);
    const isMember = channels.some((channel) => {
      const app = chat_apps[channel.chat_app ?? ""];
      return app && Object.values(membersOf(channel, app)).map(bare).includes(person);
    });
    return isMember ? this.#principalOf(person, []) : undefined;
  }

  /** Whether any of these principals is the person's: a key, a sign-in, a client of theirs, or they in a chat. */
  isAmong(person: Principal, ids: readonly string[]): boolean {
    return ids.some((id) => {
      const cause = this.#directory.principalOf(id);
      const names = [id, cause?.name, cause?.user, cause?.delegation?.owner.user];
      return names.some((name) => name !== undefined && foldCase(bare(name)) === foldCase(personOf(person)));
    });
  }

  #principalOf(person: string, scopes: Scope[]): Principal | undefined {
    const credentials = this.#directory.credentialsOf(person);
    const working = credentials.filter(({ works }) => works);
    // Revoking all that a person has must shut them out, even if the file still lists them.
    if (credentials.length > 0 && working.length === 0) return undefined;
    const isAdmin = working.some(({ principal }) => hasScope(principal, "admin"));
    return {
      id: CHAT_PREFIX + person,
      name: person,
      user: person,
      scopes: isAdmin ? ["admin"] : scopes,
      roles: [],
      tools: [],
    };
  }
}
