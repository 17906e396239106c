import type { Principal } from "@postern/core";
import { type BackendSettings, Scrubber, type Secrets, secretsOf } from "@postern/mcp-wire";
import type { Grant } from "./account-store.js";

type CurrentScrubber = () => Scrubber;

interface UsedToken {
  /** The token, and each encoding in which it was sent. */
  forms: string[];
  scrubForAll: boolean;
}

const MAX_TOKENS_PER_USER = 3;
const MIN_TOKEN_LENGTH = 16;
const NO_SECRETS = new Scrubber([]);

/** Whether a token is only words and numbers, and is short or has a space in it. */
function isOrdinaryText(token: string): boolean {
  if (token.length >= MIN_TOKEN_LENGTH && !token.includes(" ")) return false;
  return token.split(/[^A-Za-z\d]+/).every((run) => /^(?:[A-Za-z]*|\d+)$/.test(run));
}

/**
 * Whether to scrub a token from other people's results too. A person can store any text as their token; scrubbing that
 * would garble others' results, and reveal the text by the gaps. So it must be plausible as a credential.
 */
function shouldScrubForAll({ token, issuance, standing }: Grant): boolean {
  return issuance !== undefined || (standing === "sent" && !isOrdinaryText(token));
}

/** Combines two scrubbers. The result is rebuilt only when `first` returns a different scrubber. */
function combined(first: CurrentScrubber, next: CurrentScrubber | undefined): CurrentScrubber {
  if (!next) return first;
  let last: { own: Scrubber; both: Scrubber } | undefined;
  return () => {
    const own = first();
    if (last?.own !== own) last = { own, both: new Scrubber(own.secrets, next) };
    return last.both;
  };
}

const scrubberOf = (tokens: Iterable<UsedToken>): Scrubber => new Scrubber([...tokens].flatMap(({ forms }) => forms));

/** The latest tokens that each user has sent to one target, which must be scrubbed if the target echoes them. */
export class UsedTokens {
  readonly #byUser = new Map<string, { tokens: Map<string, UsedToken>; scrubber: Scrubber }>();
  #forLogs: Scrubber | undefined;
  #forAll: Scrubber | undefined;

  /** Scrubs every user's tokens. Results get narrower scrubbers, from `secrets`. */
  readonly forLogs: CurrentScrubber = () => (this.#forLogs ??= scrubberOf(this.#tokens()));

  add(user: string, grant: Grant, forms: readonly string[] = []): void {
    const tokens = this.#byUser.get(user)?.tokens ?? new Map<string, UsedToken>();
    const known = tokens.get(grant.token);
    const used = {
      forms: [...new Set([grant.token, ...(known?.forms ?? []), ...forms])],
      scrubForAll: shouldScrubForAll(grant),
    };
    if (known?.forms.length === used.forms.length && known.scrubForAll === used.scrubForAll) return;
    tokens.set(grant.token, used);
    for (const old of [...tokens.keys()].slice(0, -MAX_TOKENS_PER_USER)) tokens.delete(old);
    this.#byUser.set(user, { tokens, scrubber: scrubberOf(tokens.values()) });
    this.#forLogs = undefined;
    this.#forAll = undefined;
  }

  /** What the pipeline scrubs for a backend: the secrets in its settings, its provider's, and these tokens. */
  secrets(settings: BackendSettings, provider: CurrentScrubber | undefined): Secrets {
    const forAll = combined(
      () => (this.#forAll ??= scrubberOf(this.#tokens().filter(({ scrubForAll }) => scrubForAll))),
      provider,
    );
    const shared = secretsOf(settings, forAll);
    const byUser = new Map<string, Secrets>();
    const seenBy = ({ user }: Principal): Secrets => {
      if (!user) return shared;
      const own: CurrentScrubber = () => this.#byUser.get(user)?.scrubber ?? NO_SECRETS;
      if (!byUser.has(user)) byUser.set(user, secretsOf(settings, combined(own, forAll)));
      return byUser.get(user) as Secrets;
    };
    return { all: secretsOf(settings, combined(this.forLogs, provider)).all, credentials: shared.credentials, seenBy };
  }

  #tokens(): UsedToken[] {
    return [...this.#byUser.values()].flatMap(({ tokens }) => [...tokens.values()]);
  }
}
