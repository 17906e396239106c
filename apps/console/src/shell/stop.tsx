import type { ReactNode } from "react";
import { FormButton } from "../forms/form-button";
import { can, useRead } from "../queries";
import { Action } from "../ui/action";
import { Notice } from "../ui/notice";
import { Time } from "../ui/time";

export function StopButton(): ReactNode {
  const stopped = useRead("panic-status", {}).data?.stopped;
  return stopped ? (
    <Action operation="resume" input={{}} kind="primary" confirm="Let calls, turns and schedules run again?">
      Resume
    </Action>
  ) : (
    <FormButton
      operation="panic"
      kind="danger"
      about="It cancels every call in flight, and refuses new ones until someone resumes."
      submit="Stop everything"
      fields={{ reason: { help: "Shown to others until the stop is ended." } }}
    >
      Emergency stop
    </FormButton>
  );
}

export function StopBanner(): ReactNode {
  const stop = useRead("panic-status", {}).data;
  // A key that may not see who stopped it can still learn that it is on.
  const status = useRead("status", {}, { enabled: !can("panic-status") }).data;
  if (!(stop ? stop.stopped : status?.emergency_stop)) return null;
  return (
    <Notice tone="bad" title="The emergency stop is on. No call, turn or schedule will run.">
      {stop && (
        <>
          Stopped by {stop.by} <Time of={stop.since} />
          {stop.reason ? `: ${stop.reason}` : "."}
        </>
      )}
    </Notice>
  );
}
