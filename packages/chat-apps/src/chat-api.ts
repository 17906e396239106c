import { messageOf } from "@postern/core";

export interface Button {
  label: string;
  /** Comes back in the press. At most 64 bytes, which is Telegram's limit. */
  action: string;
  style?: "primary" | "danger";
}

/** An adapter shows every field as text: none can mention anyone, unfurl a link or hide where a link leads. */
export interface Message {
  text: string;
  /** Shown below the text, in a block with no formatting. It must not have two backticks in a row. */
  code?: string | undefined;
  /** A last line, whose link can be opened. */
  footer?: string | undefined;
  buttons?: readonly Button[];
}

interface Incoming {
  /** The same when the app delivers the event again. */
  id: string;
  user: string;
}

/** A press of a button, or the submission of the form that one opened. */
export interface Press extends Incoming {
  type: "press";
  chat: string | undefined;
  action: string;
  /** What was typed into the form. */
  input?: string;
  /** Tells the person who pressed, and nobody else. */
  answer(text: string): Promise<unknown>;
  /** Opens a form with one field, which comes back as a press of `action`. Absent in an app that has no forms. */
  openForm?(form: { title: string; label: string; action: string; maxLength: number }): Promise<unknown>;
}

export interface IncomingMessage extends Incoming {
  type: "message";
  chat: string;
  /** What the user wrote, without a leading mention of the bot. Empty for a file or a forwarded message. */
  text: string;
  /** The id of the message that it replies to. */
  replyTo?: string | undefined;
}

export type ChatEvent = Press | IncomingMessage;

/** People's messages, newest first. `next` is the cursor of the older ones, if there may be any. */
export interface HistoryPage {
  messages: IncomingMessage[];
  next: string | undefined;
}

export interface Listener {
  /** Never rejects. Resolves once the event need not be delivered again, or when the listening is aborted. */
  onEvent(event: ChatEvent): Promise<void>;
  onConnected(): void;
}

/** A chat that `check` looks at. `isTied` if people talk to an agent in it, so that the bot must see their messages. */
export interface ChatUse {
  id: string;
  isTied: boolean;
}

/** All that Postern needs of a chat app. A method makes one attempt, and throws a `ChatError` if that fails. */
export interface ChatApi {
  /** Whether the message, once escaped, is within the app's size limits. */
  fits(message: Message): boolean;
  /** How many messages a chat takes in a minute, and how many edits. */
  perMinute(chat: string): number;
  /** Returns the message's id. With `asksForReply`, the app invites a reply to it. */
  post(chat: string, message: Message & { asksForReply?: boolean }, signal: AbortSignal): Promise<string>;
  edit(chat: string, id: string, message: Message, signal: AbortSignal): Promise<unknown>;
  /** Shows for a few seconds that the bot is typing. Absent in an app that can't. */
  showTyping?(chat: string, signal: AbortSignal): Promise<unknown>;
  /** Receives events over one connection. Resolves when it is time for a new one, or when `signal` is aborted. */
  listen(listener: Listener, signal: AbortSignal): Promise<void>;
  /** What was written in a chat after a time. Absent in an app that keeps messages until the bot has taken them. */
  history?(chat: string, since: number, cursor: string | undefined, signal: AbortSignal): Promise<HistoryPage>;
  /** Returns what is wrong with the bot's permissions or with these chats. Posts nothing. */
  check(chats: readonly ChatUse[], signal: AbortSignal): Promise<string[]>;
}

type FailureKind = "bad_token" | "unknown_chat" | "forbidden" | "message_gone" | "rate_limited" | "other";

/** A failure of a chat app. It has no `cause`, since the libraries' errors hold URLs and headers with tokens in them. */
export class ChatError extends Error {
  readonly kind: FailureKind;
  /** How long the app has asked us to stay away. */
  readonly retryAfterMs: number;

  constructor(kind: FailureKind, message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }

  /** For a request that got no answer, or none that could be read. */
  static unreachable(thrown: unknown): ChatError {
    const cause = thrown instanceof Error && thrown.cause ? thrown.cause : thrown;
    return new ChatError("other", `it can't be reached: ${messageOf(cause)}`);
  }
}

export const isFailure = (thrown: unknown, ...kinds: FailureKind[]): thrown is ChatError =>
  thrown instanceof ChatError && kinds.includes(thrown.kind);

/** Checks each chat. A refusal to show one is a fault of that chat; any other failure is thrown. */
export async function checkEachChat(
  chats: readonly ChatUse[],
  faultsOf: (chat: ChatUse) => Promise<(string | false | undefined)[]>,
): Promise<string[]> {
  const faults = chats.map(async (chat) => {
    try {
      return (await faultsOf(chat)).flatMap((fault) => (fault ? `in the chat ${chat.id}, ${fault}` : []));
    } catch (thrown) {
      if (isFailure(thrown, "unknown_chat"))
        return `the chat ${chat.id} is unknown (${thrown.message}). Check its id, and add the bot to it`;
      if (isFailure(thrown, "forbidden"))
        return `the bot has no permission for the chat ${chat.id} (${thrown.message})`;
      throw thrown;
    }
  });
  return (await Promise.all(faults)).flat();
}
