import { Component, type ReactNode } from "react";
import { Button } from "../ui/button";
import { Notice } from "../ui/notice";

/** An error boundary: a page that fails to render must leave the navigation and the emergency stop working. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    // After an upgrade, the files of pages that this tab has not yet loaded are gone.
    return (
      <Notice
        tone="bad"
        title="This page can't be shown"
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        {error.message}
      </Notice>
    );
  }
}
