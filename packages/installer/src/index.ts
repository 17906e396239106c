export { installerLimits, installSchema } from "./config.js";
export { InstalledPackages, type InstalledPackagesOptions } from "./installed-packages.js";
export { keptDataNotes } from "./launch-spec.js";
