import { InstalledPackages, installerLimits, installSchema } from "@postern/installer";
import { defineModule } from "../../module.js";
import { sandboxModule } from "../sandbox.js";

/** The packages from which installed servers run. */
export const packagesModule = defineModule({
  needs: [sandboxModule],
  config: { install: installSchema.prefault({}) },
  limits: installerLimits,
  open({ home, launchers, limits, logger, config, events, onClose }) {
    const packages = new InstalledPackages({ home: home.root, launchers, limits, logger });
    events.on("shutdown", () => packages.cancelAll());
    onClose(() => packages.close());
    return { packages, mcpRegistryUrl: () => config().install.registry_url };
  },
});
