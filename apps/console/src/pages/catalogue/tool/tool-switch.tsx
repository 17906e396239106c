import type { ReactNode } from "react";
import { can, refreshed } from "../../../queries";
import { useWrite } from "../../../ui/action";
import { Button } from "../../../ui/button";

/** Switches a tool on or off. Only accepting its change brings a held one back. */
export function ToolSwitch({ name, enabled, isHeld }: { name: string; enabled: boolean; isHeld?: boolean }): ReactNode {
  const { mutateAsync } = useWrite(enabled ? "tools.disable" : "tools.enable");
  return (
    <Button
      label={`Enable ${name}`}
      checked={enabled}
      subject={`${name} ${enabled}`}
      disabled={isHeld || !can("tools.enable")}
      onClick={() => mutateAsync({ name }).then(refreshed)}
    />
  );
}
