import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
export const OFF_THE_NETWORK: string[] = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

export const NO_CHROMIUM = "There is no Chromium on PATH, and POSTERN_CHROMIUM names none.";

export function findChromium(): string | undefined {
  const { POSTERN_CHROMIUM, PATH = "" } = process.env;
  const candidates = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  return POSTERN_CHROMIUM || candidates.find(existsSync);
}

export function requireChromium(): string {
  const path = findChromium();
  if (!path) throw new Error(NO_CHROMIUM);
  return path;
}

/** A headless browser that can reach only loopback. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: requireChromium(), args: ["--disable-gpu", ...OFF_THE_NETWORK] });
}
