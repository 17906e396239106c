import { z } from "zod";

/** npm and uv take a name or version with such an ending for a local file. */
const ARCHIVE = /\.(?:tgz|tar(?:\.\w+)?|t[blx]z|zip|whl)(?:$|@|\[)/i;

const PACKAGE_NAMES = {
  npm: /^(?:@[a-z0-9][\w.-]*\/[\w-]|[a-z0-9])[\w.-]*$/i,
  pypi: /^[a-z0-9](?:[\w.-]*[a-z0-9])?(?:\[[a-z0-9][\w.,-]*\])?$/i,
};
const EXACT_VERSIONS = { npm: /^\d+\.\d+\.\d+(?:[-+][\w.+-]+)?$/, pypi: /^\d[\w.!+-]*$/ };
/** An npm tag, or a range that needs no space. */
const NPM_SELECTOR = /^[\^~]?[a-z0-9][\w.+-]*$/i;

export interface PackageName {
  readonly type: keyof typeof PACKAGE_NAMES;
  readonly name: string;
  /** Absent for the latest. */
  readonly version?: string | undefined;
}

export const isPinned = ({ type, version = "" }: PackageName): boolean => EXACT_VERSIONS[type].test(version);

/** Reads `npm:NAME@VERSION` or `pypi:NAME@VERSION`. Undefined for all that could be taken for a flag, path or URL. */
export function parsePackage(text: string): PackageName | undefined {
  const [, kind, name = "", given] = /^(npm|pypi):(@?[^@]+)(?:@([^@]+))?$/.exec(text) ?? [];
  if (!kind || text.length > 300 || ARCHIVE.test(text)) return undefined;
  const parsed = { type: kind as PackageName["type"], name, version: given === "latest" ? undefined : given };
  const hasValidVersion = !parsed.version || isPinned(parsed) || (kind === "npm" && NPM_SELECTOR.test(parsed.version));
  return PACKAGE_NAMES[parsed.type].test(name) && hasValidVersion ? parsed : undefined;
}

export const formatPackage = ({ type, name, version }: PackageName): string =>
  `${type}:${name}${version ? `@${version}` : ""}`;

/** The settings of a server whose command comes from a package that Postern installs. */
export const packageFields = {
  package: z
    .string()
    .refine((text) => {
      const parsed = parsePackage(text);
      return parsed ? isPinned(parsed) : text === "";
    }, 'write "npm:NAME@VERSION" or "pypi:NAME@VERSION", with an exact version')
    .optional()
    .describe('The package that has its command, as "npm:NAME@VERSION" or "pypi:NAME@VERSION"; "" for none'),
  install_scripts: z.boolean().optional().describe("Run the package's install scripts or build, in the sandbox"),
  registry_name: z.string().max(200).optional().describe("Its name in the MCP Registry, which an upgrade follows"),
};
