import { Scrubber, type Secrets } from "./scrubber.js";
import { SettingsReader } from "./settings-reader.js";

export interface BackendSettings {
  /** The program, which people also write with its arguments on one line. */
  command?: string | undefined;
  args?: string[] | undefined;
  env?: Record<string, string> | undefined;
  headers?: Record<string, string> | undefined;
  url?: string | undefined;
  oauth_client_secret?: string | undefined;
  /** Values that are secret however they look. */
  secret_values?: string[] | undefined;
  /** Arguments that are sent with every call. */
  fixed?: Record<string, unknown> | undefined;
}

function read(settings: BackendSettings): SettingsReader {
  const { command = "", args = [], env, headers, url, oauth_client_secret, fixed } = settings;
  const reader = new SettingsReader();
  reader.readCommandLine(command);
  reader.readArguments(args);
  for (const values of [env, headers, fixed, { url, oauth_client_secret }]) reader.readMembers(values);
  reader.credentials.push(...(settings.secret_values ?? []));
  return reader;
}

/** Whether one of a backend's settings may hold a secret. Unlike a scrubber, it counts those that are short or plain words. */
export function secretTestFor(settings: BackendSettings): (value: string) => boolean {
  const { credentials, doubtful } = read(settings);
  const secrets = [...credentials, ...doubtful].filter(Boolean);
  const scrubber = new Scrubber(secrets);
  return (value) => secrets.some((secret) => value.includes(secret)) || scrubber.text(value) !== value;
}

/** Scrubbers for the secrets detected in a backend's settings, and for the `injected` credentials. */
export function secretsOf(settings: BackendSettings, injected?: () => Scrubber): Secrets {
  const { credentials, doubtful, names } = read(settings);
  return {
    all: new Scrubber([...credentials, ...doubtful], injected, names),
    credentials: new Scrubber(credentials, injected, names),
  };
}
