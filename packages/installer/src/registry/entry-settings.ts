import { PosternError } from "@postern/core";
import type { ServerSettings } from "@postern/mcp-manager";
import { type PackageName, parsePackage } from "@postern/mcp-manager/operations";
import type { Argument, PackageEntry, RemoteEntry, ServerJson } from "./server-json.js";
import type { Variables } from "./variables.js";

/** The public registry of each type that can be installed, in order of preference. */
const REGISTRIES = new Map([
  ["npm", /^https:\/\/registry\.npmjs\.org\/?$/],
  ["pypi", /^https:\/\/pypi\.org(?:\/simple)?\/?$/],
]);
const TRANSPORTS = new Map<string, "http" | "sse">([
  ["streamable-http", "http"],
  ["sse", "sse"],
]);

export interface InstallablePackage {
  entry: PackageEntry;
  wanted: PackageName;
}

/** The package to install, or else why this entry can't be. */
function examine(entry: PackageEntry): InstallablePackage | string {
  const { registryType, registryBaseUrl, identifier, version, transport, fileSha256 } = entry;
  const registry = REGISTRIES.get(registryType);
  if (!registry) return `a package of type "${registryType}", which is not supported`;
  const wanted = parsePackage(`${registryType}:${identifier}${version ? `@${version}` : ""}`);
  if (!wanted) return `a package for ${registryType} whose name or version is not valid`;
  const described = `the package ${registryType}:${identifier}`;
  if (transport.type !== "stdio") return `${described}, which serves over ${transport.type} and not stdio`;
  if (registryBaseUrl && !registry.test(registryBaseUrl))
    return `${described}, from a registry of its own: configure that on this machine, and install the package by its name`;
  if (fileSha256) return `${described}, whose fileSha256 can't be checked: to go without, install it by its name`;
  return { entry, wanted };
}

export function installablePackages({ packages }: ServerJson): InstallablePackage[] {
  const usable = packages.map(examine).filter((each) => typeof each !== "string");
  return [...REGISTRIES.keys()].flatMap((type) => usable.filter(({ wanted }) => wanted.type === type));
}

/** A package if the server has one that can be installed, and else a remote. */
export function chooseOffer(server: ServerJson, wantsRemote: boolean): InstallablePackage | RemoteEntry {
  const remote = [...TRANSPORTS.keys()].flatMap((type) => server.remotes.filter((each) => each.type === type))[0];
  const chosen = wantsRemote ? remote : (installablePackages(server)[0] ?? remote);
  if (chosen) return chosen;
  if (wantsRemote) throw new PosternError("invalid_input", `${server.name} has no remote address.`);
  const offers =
    server.packages.map((entry) => `\n  ${examine(entry)}`).join("") || " no package and no remote address.";
  throw new PosternError(
    "invalid_input",
    `${server.name} can't be installed. It offers${offers}\nAnything that you can run yourself can be added with: postern servers add NAME -- COMMAND`,
  );
}

function wordsOf(argument: Argument, position: number, variables: Variables): string[] {
  const { type, name = "", valueHint, format } = argument;
  const key = type === "named" ? name.replace(/^-+/, "") : valueHint || name || `argument_${position + 1}`;
  const value = variables.resolve(key, argument);
  if (value === undefined) return [];
  if (type === "positional") return [value];
  if (format !== "boolean" || argument.value !== undefined) return value === "" ? [name] : [name, value];
  // Most programs take a switch with no value.
  return value === "true" ? [name] : argument.default === "true" ? [`${name}=false`] : [];
}

/** `extra` are the user's own arguments. They take the place of positional ones that would be asked for. */
export function argumentsOf(entry: PackageEntry, extra: string[], variables: Variables, warnings: string[]): string[] {
  const forRuntime = entry.runtimeArguments.map(({ name, value, valueHint }) => name ?? value ?? valueHint);
  const dropped = forRuntime.filter((word) => word !== "-y" && word !== "--yes");
  if (dropped.length > 0)
    warnings.push(`It runs without npx or uvx, so its arguments for those were left out: ${dropped.join(" ")}`);
  const words = entry.packageArguments.flatMap((argument, position) =>
    extra.length > 0 && argument.type === "positional" && argument.value === undefined
      ? []
      : wordsOf(argument, position, variables),
  );
  return [...words, ...extra];
}

/** `own`, and the declared inputs that it does not have. */
export function filledIn(
  declared: PackageEntry["environmentVariables"],
  own: Record<string, string>,
  variables: Variables,
  fold = (name: string) => name,
): Record<string, string> {
  const taken = new Map(Object.entries(own).map(([name, value]) => [fold(name), value]));
  const values = declared.flatMap((input) => {
    const ownValue = taken.get(fold(input.name));
    if (ownValue && input.isSecret) variables.markSecret(ownValue);
    const value = ownValue === undefined ? variables.resolve(input.name, input) : undefined;
    return value === undefined ? [] : [[input.name, value]];
  });
  return { ...Object.fromEntries(values), ...own };
}

export function remoteSettings(remote: RemoteEntry, own: ServerSettings, variables: Variables): ServerSettings {
  const template = { value: remote.url, variables: remote.variables, isRequired: true };
  return {
    ...own,
    transport: TRANSPORTS.get(remote.type),
    url: variables.resolve("url", template),
    headers: filledIn(remote.headers, own.headers ?? {}, variables, (name) => name.toLowerCase()),
  };
}
