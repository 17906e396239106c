import { Scrubber } from "@postern/mcp-wire";
import type { Grant } from "./account-store.js";

const MAX_REMEMBERED = 3;
const MIN_UNBROKEN_TOKEN = 16;

/** Words and numbers that are short, or have a space among them. */
function isOrdinaryText(token: string): boolean {
  if (token.length >= MIN_UNBROKEN_TOKEN && !token.includes(" ")) return false;
  return token.split(/[^A-Za-z\d]+/).every((run) => /^(?:[A-Za-z]*|\d+)$/.test(run));
}

/**
 * A person can store anything as their token. Taking it out of other people's results would garble those, and show
 * them by the gaps what it is, so that is done only for what can be a credential.
 */
function concernsOthers({ token, issuance, standing }: Grant): boolean {
  return issuance !== undefined || (standing === "sent" && !isOrdinaryText(token));
}

/** One account's latest tokens, each in the forms in which it has gone out. */
export class UsedTokens {
  /** For the account's owner, and for logs. */
  scrubber = new Scrubber([]);
  readonly #byToken = new Map<string, { forms: string[]; concernsOthers: boolean }>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Those to take out of anyone's results. */
  get common(): string[] {
    return [...this.#byToken.values()].flatMap(({ forms, concernsOthers }) => (concernsOthers ? forms : []));
  }

  note(grant: Grant, forms: readonly string[] = []): void {
    const known = this.#byToken.get(grant.token);
    const now = {
      forms: [...new Set([grant.token, ...(known?.forms ?? []), ...forms])],
      concernsOthers: concernsOthers(grant),
    };
    if (known?.forms.length === now.forms.length && known.concernsOthers === now.concernsOthers) return;
    this.#byToken.set(grant.token, now);
    for (const token of [...this.#byToken.keys()].slice(0, -MAX_REMEMBERED)) this.#byToken.delete(token);
    this.scrubber = new Scrubber([...this.#byToken.values()].flatMap(({ forms }) => forms));
    this.#onChange();
  }
}
