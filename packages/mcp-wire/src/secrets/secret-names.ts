/**
 * What the name of a field, header, flag or variable says of its value.
 * - `secret`: it is one, whatever it looks like (`password`, `X-Api-Key`).
 * - `possible`: it is one if it looks opaque (`MAPS_KEY`, `auth`).
 * - `lookup`: in a call it finds a record or a page, but a long opaque setting is one (`page_token`, `S3_KEY`).
 * - `identifier`: it is none, though it may look random (`FOLDER_ID`, `TRELLO_BOARD`).
 * - `plain`: it describes something (`AUTH_MODE`, `TOKEN_FILE`, `REGION`).
 */
export type NameKind = "secret" | "possible" | "lookup" | "identifier" | "plain" | "unknown";

const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join("|")})$`);

const PASSWORD = /(?:pass(?:word|wd|phrase|code)|secret|credential|authorization|cookie)s?$/;
const SECRET_WHEN_LAST =
  oneOf(`(?:db|pg|sql|mysql|redis|smtp|imap|mail|ftp|ssh|ldap|user|admin|root|store|key)?(?:pass|pwd|pw)
  pat jwt otp totp bearer creds mnemonic`);
const POSSIBLE_WHEN_LAST = oneOf("auth sk sig signature salt hmac hook webhook");
const SECRET_KEY_KINDS = oneOf(`api access private priv secret license licence subscription signing encryption master
  account auth client admin app application service role shared consumer functions ssh`);
/** Keys and tokens that find a record or a page. */
const LOOKUP_KINDS =
  oneOf(`issue project space board ticket parent epic sort order group partition primary foreign range
  hash row column field index unique idempotency dedup dedupe deduplication cache object s3 file item record entity
  lookup flag feature translation message metric tag start host page paging pagination next prev
  previous continuation continue cursor sync delta resume scroll progress cancellation max min stop eos bos pad`);
const PUBLIC_KEY_KINDS = oneOf("public publishable");
const IDENTIFIERS = oneOf(`ids? uuid guid sid arn sha sha1 sha256 md5 hash digest checksum fingerprint thumbprint commit
  rev revision ref etag version cursor address pubkey oid (?:md5|sha1|sha256)sum`);
/** Names whose value identifies a resource, such as which database or bucket to use. */
const RESOURCES = oneOf(`db database table bucket branch folder project workspace namespace tenant org organization
  board page sheet spreadsheet document calendar channel collection dataset vault profile`);
/** These usually hold the id of a thing. */
const THINGS = oneOf(`doc block card record row item task issue ticket thread conversation parent node container volume
  snapshot deployment job run trace span customer account team group list playlist track album video drive site repo
  repository contract transaction tx order invoice product owner assignee event resource slug`);
/** With one of these in its name, 40 or 64 hexadecimal digits are a commit or a digest. */
const REVISIONS = oneOf(`git commit sha sha1 sha256 hash digest checksum rev revision ref base head from to since until
  before after target tag build release image object tree blob start point checkout upstream onto hard soft
  mixed reverts? fixes`);
/** A name that begins with one of these is a switch: `--no-auth`, `ALLOW_SECRETS`. */
const SWITCHES = oneOf("no without allow use skip disable ignore require include show hide");
const DESCRIPTIONS = oneOf(`files? path dir directory urls? uri endpoint host hostname domain port region zone mode
  type kind method scheme format algorithm provider source store backend names? prefix env var ttl timeout expiry
  expires expiration lifetime at days seconds ms length size count limit budget usage policy scopes? required enabled
  disabled stdin helper hint label user username email schema model level locale tz audience issuer realm pattern mount`);
/** These leave a name's meaning as it is: `API_KEY_2`, `secret_value`, "Password field". */
const SUFFIXES = oneOf(String.raw`\d+ v\d value string data base b64 base64 hex pem json header field input textbox
  prod production dev staging test live old new`);

/** A case-insensitive prefilter: every `secret` or `possible` name matches this pattern. */
export const SECRET_NAME_CLUE =
  "pass|secret|cred|auth|cookie|token|key|pw|pat(?!h|tern|ch)|jwt|otp|bearer|mnemonic|sk(?!i)|sig|salt|hmac|hook";

const MAX_NAME_CHARS = 128;
const MAX_CACHED_NAMES = 2048;
/** A cache, since the same few names recur in call after call. */
const KINDS = new Map<string, NameKind>();

function wordsOf(name: string): string[] {
  const spaced = name.slice(-MAX_NAME_CHARS).replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, " ");
  const words = spaced.toLowerCase().match(/[a-z\d]+/g) ?? [];
  while (words.length > 1 && SUFFIXES.test(words.at(-1) as string)) words.pop();
  // Words that were run together or numbered: `APIKEY`, `nexttoken`, `password2`.
  return words.flatMap(
    (word) => /^(.*?)(keys?|token|password|secret)\d*$/.exec(word)?.slice(1).filter(Boolean) ?? word,
  );
}

export function kindOfName(name: string): NameKind {
  let kind = KINDS.get(name);
  if (!kind) {
    kind = kindOfWords(wordsOf(name));
    if (KINDS.size === MAX_CACHED_NAMES) KINDS.clear();
    // A copy, since a slice of a message would keep the whole of it alive.
    if (name.length <= MAX_NAME_CHARS) KINDS.set(Buffer.from(name).toString(), kind);
  }
  return kind;
}

export function namesRevision(name: string): boolean {
  return wordsOf(name).some((word) => REVISIONS.test(word));
}

/** Whether an argument with this name is expected to hold ids: `playlist`, `parents`, `commits`. */
export function namesThing(name: string): boolean {
  const singular = (wordsOf(name).at(-1) ?? "").replace(/(?:(?<=[sc]h)e)?s$/, "");
  return kindOfName(name) === "unknown" && [THINGS, RESOURCES, IDENTIFIERS].some((words) => words.test(singular));
}

function kindOfWords(words: string[]): NameKind {
  const [last = "", before = ""] = [words.at(-1), words.at(-2)];
  if (before && SWITCHES.test(words[0] as string)) return "plain";
  if (last === "token") return LOOKUP_KINDS.test(before) && before !== "project" ? "lookup" : "secret";
  if (last === "tokens" && SECRET_KEY_KINDS.test(before)) return "possible";
  if (last === "key" || last === "keys") {
    if (SECRET_KEY_KINDS.test(before)) return "secret";
    if (PUBLIC_KEY_KINDS.test(before)) return "identifier";
    return LOOKUP_KINDS.test(before) ? "lookup" : "possible";
  }
  if (PASSWORD.test(last) || SECRET_WHEN_LAST.test(last)) return "secret";
  if (POSSIBLE_WHEN_LAST.test(last)) return "possible";
  // Vault's `secret_id` is a credential, while AWS's only names a secret.
  if (IDENTIFIERS.test(last)) return PASSWORD.test(before) ? "possible" : "identifier";
  if (before === "password" && /^(?:db|database|user)$/.test(last)) return "secret";
  if (DESCRIPTIONS.test(last)) return "plain";
  const hasPassword = words.some((word) => PASSWORD.test(word));
  const hasKey = words.some((word) => word === "token" || word === "key" || word === "auth");
  if (RESOURCES.test(last)) return hasPassword || hasKey ? "plain" : "identifier";
  if (hasPassword) return "secret";
  return hasKey ? "possible" : "unknown";
}
