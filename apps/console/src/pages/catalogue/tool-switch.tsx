import type { ReactNode } from "react";
import { can, refreshed } from "../../queries";
import { useWrite } from "../../ui/action";
import { Button } from "../../ui/button";

/** Enables or disables a tool. */
export function ToolSwitch({ name, enabled }: { name: string; enabled: boolean }): ReactNode {
  const { mutateAsync } = useWrite(enabled ? "tools.disable" : "tools.enable");
  return (
    <Button
      label={`Enable ${name}`}
      checked={enabled}
      subject={`${name} ${enabled}`}
      disabled={!can("tools.enable")}
      onClick={() => mutateAsync({ name }).then(refreshed)}
    />
  );
}
