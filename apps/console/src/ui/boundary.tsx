import { Component, type ReactNode } from "react";
import { Notice } from "./parts";

/** An error boundary: a page that fails to render must leave the navigation and the emergency stop working. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Notice tone="bad">This page can't be shown: {error.message}</Notice> : this.props.children;
  }
}
