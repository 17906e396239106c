// Every pattern takes linear time: a repeat is either bounded, or can begin only once in a run of its characters.

/** Tokens recognised by a vendor's prefix, as patterns for the prefix and for the rest. */
const VENDOR_TOKENS: readonly (readonly [prefix: string, rest: string])[] = [
  [
    "pst_|github_pat_|gh[opsur]_|gl(?:pat|dt|rt|ft|ptt|cbt|imt|oas|soat|ffct|agent)-|glsa_",
    String.raw`[\w-]{16,}(?:\.[\w-]+){0,2}`,
  ],
  ["sk-", String.raw`(?=[\w-]{0,64}(?:[A-Z]|[a-z\d]{16}))[\w-]{16,}`],
  ["[sr]k_(?:live|test|prod)_|whsec_", String.raw`[\w+/-]{8,}={0,2}`],
  [String.raw`(?:xoxe\.)?xox[abeoprs]-|xapp-`, String.raw`[\w-]{10,}`],
  ["A[KS]IA", String.raw`[A-Z\d]{16}\b`],
  [String.raw`AIza|GOCSPX-|ya29\.(?:[a-z]\.)?`, String.raw`[\w-]{20,}(?:\.[\w-]+)?`],
  ["npm_|hf_|gsk_|ntn_|sbp_|pplx-|lin_api_|shp(?:at|ca|pa|ss)_|do[opr]_v1_", String.raw`[A-Za-z\d]{24,}`],
  [String.raw`dapi|pul-|rubygems_|sq[apu]_|pat[A-Za-z\d]{14}\.`, String.raw`[\da-f]{32,}(?:-\d)?`],
  [String.raw`AKCp|NRAK-|pnu_|dp\.(?:pt|sa|ct|scim|audit|st(?:\.[a-z\d_-]{2,35})?)\.`, String.raw`[A-Za-z\d]{24,}`],
  ["PMAK-|HRKU-|xkeysib-|sq0(?:atp|csp)-|fo1_", String.raw`[\w=-]{22,}`],
  ["pscale_(?:tkn|pw|oauth)_", String.raw`[\w=.-]{31,}[\w=-]`],
  ["glc_|fm2_|ABSK|bedrock-api-key-Y", String.raw`[\w+/]{32,}={0,2}`],
  ["pypi-AgE|dckr_[op]at_|sntry[su]_|ops_eyJ|ATATT|hv[sb]\\.|figd_|tskey-|AGE-SECRET-KEY-", String.raw`[\w+/=-]{20,}`],
  ["tvly-|sb_secret_|r8_|xai-", String.raw`(?=[\w-]{0,64}(?:[A-Z]|[a-z\d]{16}))[\w-]{20,}`],
  ["SG\\.", String.raw`[\w-]{16,}(?:\.[\w-]+)?`],
  // A JSON Web Token. Without the dots it is only base64 of JSON, as many cursors are.
  ["eyJ", String.raw`[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){1,3}`],
];

const TOKEN_START = String.raw`(?<=^|[^\w-]|\\[nrt])`;
const WORD = String.raw`[^\s"'\\]`;
const SAME_COMMAND = String.raw`\b(?:[^\n|;&]|(?<=\\)\n){0,200}?`;
/** One shell argument, whose text is the group that matched. */
const ARGUMENT = String.raw`(?:"([^"\n]{1,512})"|'([^'\n]{1,512})'|([^\s"'|;&>)]{1,512}))`;
const READS_STDIN = "(?:--password-stdin|--with-token|sudo -S)";

const pattern = (source: string, flags = ""): RegExp => new RegExp(source, `dg${flags}`);

/** The first group that matched is a secret, whatever it looks like. */
export const SECRET_PATTERNS: readonly RegExp[] = [
  pattern(`${TOKEN_START}(${VENDOR_TOKENS.map(([prefix, rest]) => `(?:${prefix})${rest}`).join("|")})`),
  // A client secret of Microsoft Entra.
  /(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{31,34})/dg,
  // A private key's body, to its end or to where the text was cut.
  /-----BEGIN [A-Z\d ]{0,32}PRIVATE KEY(?: BLOCK)?-----\s*([\s\S]*?)(?:\s{0,4}-----END |$)/dg,
  // A URL's password. People leave `@` and `/` in it unescaped.
  /:\/\/[^\s/:"[]{0,128}:(?!\d{1,5}(?:[/?#,]|$))([^\s/"<>]{1,512}|[^\s@"<>]{1,512})@/dg,
  // A URL's password that looks like a port and path. Real paths hold `@` only in web URLs and image names.
  /:\/\/(?<!(?:http|ws)s?:\/\/)[\w-]{0,128}:(\d{1,5}[/?#][^\s@="<>]{0,128})@(?!sha\d)/dg,
  // Go's MySQL driver: user:password@tcp(host).
  /\w:(?!\/\/)([^\s"]{1,128})@(?:tcp[46]?|unix)\(/dg,
  // Oracle's user/password@database. It needs context before or after, since scope/package@version looks the same.
  /(?::(?:thin|oci):|\b(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,8} ){0,3}["']?)\w{1,128}\/([^\s@]{1,128})@/dg,
  /(?<![\w@/.-])\w{1,128}\/([^\s@/]{1,128})@(?:\/\/|\(DESCRIPTION|[\w.-]{1,253}:\d{2,5}\b)/dg,
  // Webhooks, whose address is all that it takes to post: Slack, Discord, Teams, Zapier and Telegram.
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:[A-Z\d]{1,32}\/){1,3}(\w+)/dg,
  /discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\/\d{1,32}\/([\w-]+)/dg,
  /office(?:365)?\.com\/webhook(?:b2)?\/[\w@-]{1,128}\/IncomingWebhook\/([\w/-]+)/dg,
  /hooks\.zapier\.com\/hooks\/catch\/\d{1,32}\/(\w+)/dg,
  /(?:\b|\/bot)\d{8,10}:(AA[\w-]{30,})/dg,
  // Commands that take a password after a short flag.
  pattern(
    String.raw`\bcurl${SAME_COMMAND} (?:-[sSfkLiv]{0,6}u|-U|--user|--proxy-user)[ =]?["']?[^\s:]{0,128}:(${WORD}+)`,
  ),
  pattern(String.raw`\b(?:mysql[a-z]{0,8}|mariadb)${SAME_COMMAND} -p["']?(${WORD}+)`),
  pattern(String.raw`\b(?:sshpass|(?:docker|podman|az) login|mongosh)${SAME_COMMAND} -p ?["']?(${WORD}+)`),
  pattern(String.raw`\bredis-cli${SAME_COMMAND} -a ["']?(${WORD}+)`),
  pattern(String.raw`\bsqlcmd${SAME_COMMAND} -P ?["']?(${WORD}+)`),
  pattern(
    String.raw`\bhtpasswd(?=${SAME_COMMAND} -[a-zA-Z]{0,8}b)${SAME_COMMAND} ${ARGUMENT}(?= {0,8}(?:$|[\n|;&>)]))`,
  ),
  // Commands that read a secret from standard input.
  pattern(String.raw`\b(?:echo(?: -n)?|printf(?: \S{0,2}%s\S{0,4})?) ${ARGUMENT} ?\| ?${SAME_COMMAND}${READS_STDIN}`),
  pattern(`${READS_STDIN}${SAME_COMMAND} <<< ?${ARGUMENT}`),
  // Python's auth=("user", "password").
  /(?:auth ?= ?|(?:basic|digest)_?auth)\([^\s,()]{1,128}, ?(?:"([^"\n]{1,256})"|'([^'\n]{1,256})')/dgi,
  // SQL.
  /\b(?:password|identified (?:with \w{1,64} )?by) {1,8}'([^'\n]{1,256})'/dgi,
];

/** The first group is a secret if it is known to be one, or looks opaque. Prose has these forms too. */
export const LIKELY_PATTERNS: readonly RegExp[] = [
  /\bbearer {1,8}([\w.~+/-]+=*)/dgi,
  /\bbasic ([A-Za-z\d+/]{15,}=*)/dgi,
  /\b(?:password|passphrase|token|api key)(?: is| was)? ["'`]([^\s"'`]{1,256})["'`]/dgi,
  /\b(?:password|passphrase|token|secret|api key) (?:is|was) ([^\s"'`]{0,255}[^\s"'`.,;)])/dgi,
  // A token in place of a URL's user.
  /:\/\/([\w.~%-]{16,256})(?::[^\s/@]{0,64})?@/dg,
  // The last segment of any other webhook's URL.
  /hooks?\/(?<=:\/\/[^\s"']{1,200})(?:[\w-]{1,64}\/){0,3}([\w-]{16,})(?![\w.-])/dg,
];

/** The first group is a secret only if it looks opaque. Dockerfiles, `.netrc` and `config set` name a value so. */
export const AFTER_A_SPACE =
  /(?:password|passwd|_secret|(?:api|access|secret)[-_]?key|(?:auth|api|access)[-_]?token) {1,8}([^\s"'`=:][^\s"'`]{0,254}[^\s"'`.,;)])/dgi;

/** The first group is a secret only if it is known to be one: an image's tag and digest have the same form. */
export const USER_AND_PASSWORD = /\w(?<!\b(?:npm|mailto|from|to|cc)):([^\s:@/"']{1,128})@(?!sha\d)/dg;

/** Prefilters: text that matches a pattern above has one of these or a secret's name, even when JSON-escaped. */
export const SECRET_PATTERN_CLUES: readonly RegExp[] = [
  new RegExp(String.raw`(?:\b|\\[bfnrt])(?:${VENDOR_TOKENS.map(([prefix]) => prefix).join("|")})`),
  /:AA|Q~|curl |sudo |sql(?:plus|ldr) |(?:ex|im)pdp |:(?:thin|oci):| -[upa]|--(?:proxy-)?user|identified |basic /i,
  // An `@` in a URL or before a database's address, but not that of an e-mail address.
  /@(?:(?<=\/[^\s/"@]*@)|\/\/|\(|tcp|unix|[\w.-]{1,253}:\d)/,
];
