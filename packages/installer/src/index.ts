export { installerLimits, installSchema } from "./config.js";
export { InstalledPackages, type InstalledPackagesOptions } from "./installed-packages.js";
