import { Component, type ReactNode } from "react";
import { Notice } from "./parts";

/** A page that can't be drawn must not take the navigation and the emergency stop with it. */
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
