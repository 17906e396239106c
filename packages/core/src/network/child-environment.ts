import { proxyUrl } from "./proxy-settings.js";

const words = (list: string): string[] => list.trim().split(/\s+/);

/** The variables that the MCP SDKs pass to a stdio server, for all platforms. */
const BASICS = words(`
  HOME LOGNAME PATH SHELL TERM USER APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE
  PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT USERNAME USERPROFILE WINDIR`);
const TRUST_STORES = words(`
  NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE
  PIP_CERT GIT_SSL_CAINFO GIT_SSL_CAPATH UV_NATIVE_TLS UV_SYSTEM_CERTS DENO_CERT DENO_TLS_CA_STORE AWS_CA_BUNDLE
  GRPC_DEFAULT_SSL_ROOTS_FILE_PATH CARGO_HTTP_CAINFO NPM_CONFIG_CAFILE`);
const PROXIES = words("HTTP_PROXY HTTPS_PROXY ALL_PROXY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY");
const PROXY_SETTINGS = words("NO_PROXY NPM_CONFIG_NOPROXY NODE_USE_ENV_PROXY");
const FOLDERS = words(`
  TMPDIR TMP TEMP XDG_CACHE_HOME XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS XDG_STATE_HOME
  XDG_RUNTIME_DIR NPM_CONFIG_CACHE UV_CACHE_DIR PIP_CACHE_DIR DENO_DIR PLAYWRIGHT_BROWSERS_PATH PUPPETEER_CACHE_DIR`);
const LOCALE = words(`
  TZ TZDIR LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME LC_PAPER LC_MEASUREMENT`);
const DISPLAY = words("DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_SESSION_TYPE");
const MIRRORS = words(`
  NPM_CONFIG_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL
  UV_EXTRA_INDEX_URL UV_PYTHON_INSTALL_MIRROR GOPROXY PLAYWRIGHT_DOWNLOAD_HOST`);

const INHERITED = new Set([BASICS, TRUST_STORES, PROXIES, PROXY_SETTINGS, FOLDERS, LOCALE, DISPLAY, MIRRORS].flat());

/** A user, a query, or a path segment that looks like a token: the ways in which a mirror's URL holds a credential. */
const HOLDS_CREDENTIAL = /\/\/[^/\s]*@|\?|[^/]\/(?=\w*\d)\w{16,}/;
/** The only NODE_OPTIONS flags that are inherited. Others can load code or open a debugger's port. */
const TRUST_OPTIONS = /--use-(?:system|openssl)-ca\b/g;

/**
 * The environment of a process that Postern starts: what describes this machine and its network, with `own` on top.
 * The rest of the gateway's environment, where its secrets are, is left out.
 */
export function childEnvironment(own: Record<string, string>): Record<string, string> {
  // Programs disagree on which letter case wins, so a proxy or npm setting in `own` replaces every spelling.
  const replaced = new Set(Object.keys(own).map((name) => name.toUpperCase()));
  const inherited: Record<string, string> = {};
  for (const [name, value = ""] of Object.entries(process.env)) {
    const upper = name.toUpperCase();
    // A value that begins with "()" is a shell function.
    if (!INHERITED.has(upper) || value.startsWith("()")) continue;
    if (/PROXY|^NPM_/.test(upper) && replaced.has(upper)) continue;
    if (!MIRRORS.includes(upper) || !HOLDS_CREDENTIAL.test(value)) inherited[name] = value;
  }
  const trustOptions = process.env.NODE_OPTIONS?.match(TRUST_OPTIONS);
  if (trustOptions) inherited.NODE_OPTIONS = trustOptions.join(" ");

  const names = Object.keys(inherited).map((name) => name.toUpperCase());
  if (names.some((name) => PROXIES.includes(name)) && !names.includes("NO_PROXY") && !replaced.has("NO_PROXY"))
    inherited.NO_PROXY = inherited.no_proxy = "localhost,127.0.0.1,::1";
  return { ...inherited, ...own };
}

/** The inherited proxy variables that hold credentials, as well-formed URLs: to be scrubbed from what a child says. */
export function inheritedProxies(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      PROXIES.includes(name.toUpperCase()) && value?.includes("@") ? [[name, proxyUrl(value)?.href ?? value]] : [],
    ),
  );
}
