import { PosternError } from "@postern/core";

/** A server that was started for a call no longer lists what the call was judged by. Nothing has been sent to it. */
export class DefinitionChanged extends PosternError {
  constructor(server: string, name: string) {
    super("unavailable", `The server "${server}" has changed "${name}", so nothing was sent to it. Try again.`);
  }
}
