import type { Principal } from "@postern/core";
import { type BackendSettings, Scrubber, type Secrets, secretsOf } from "@postern/mcp-wire";
import type { Account } from "./account.js";

type Current = () => Scrubber;

const NOTHING = new Scrubber([]);

function chained(current: Current, next: Current | undefined): Current {
  if (!next) return current;
  let last: { own: Scrubber; whole: Scrubber } | undefined;
  return () => {
    const own = current();
    if (last?.own !== own) last = { own, whole: new Scrubber(own.secrets, next) };
    return last.whole;
  };
}

/** The accounts at one target, and what is scrubbed there for their sake. */
export class Holdings {
  /** By user. */
  readonly accounts = new Map<string, Account>();
  #all: Scrubber | undefined;
  #common: Scrubber | undefined;

  readonly onSecret = (): void => {
    this.#all = undefined;
    this.#common = undefined;
  };

  /** Every token, which is for logs and not for results. */
  readonly all: Current = () => (this.#all ??= this.#scrubberOf(({ used }) => used.scrubber.secrets));

  get isEmpty(): boolean {
    return ![...this.accounts.values()].some(({ grant }) => grant);
  }

  /** The secrets in a backend's settings, those that are `injected`, and these accounts' tokens. */
  secrets(settings: BackendSettings, injected: Current | undefined): Secrets {
    const common = chained(() => (this.#common ??= this.#scrubberOf(({ used }) => used.common)), injected);
    const anyones = secretsOf(settings, common);
    const byUser = new Map<string, Secrets>();
    const seenBy = ({ user }: Principal): Secrets => {
      if (!user) return anyones;
      let theirs = byUser.get(user);
      if (!theirs) {
        const own: Current = () => this.accounts.get(user)?.used.scrubber ?? NOTHING;
        theirs = secretsOf(settings, chained(own, common));
        byUser.set(user, theirs);
      }
      return theirs;
    };
    return { all: secretsOf(settings, chained(this.all, injected)).all, credentials: anyones.credentials, seenBy };
  }

  #scrubberOf(secrets: (account: Account) => readonly string[]): Scrubber {
    return new Scrubber([...this.accounts.values()].flatMap(secrets));
  }
}
