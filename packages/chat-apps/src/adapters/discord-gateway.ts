import { ChatError } from "../chat-api.js";
import { type JsonSocket, openJsonSocket } from "./socket.js";

const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalidSession: 9, hello: 10, ack: 11 };
const INTENTS = { guildMessages: 1 << 9, directMessages: 1 << 12, messageContent: 1 << 15 };
const CLOSE = {
  badToken: 4004,
  disallowedIntent: 4014,
  endsSession: [4003, 4007, 4009],
  fatal: [4010, 4011, 4012, 4013],
};
/** A bot may begin one session in this time. */
const IDENTIFY_EVERY_MS = 5000;
const FATAL_RETRY_MS = 600_000;

interface Frame {
  op: number;
  s?: number | null;
  t?: string | null;
  d?: unknown;
}

export interface GatewayInfo {
  url: string;
  session_start_limit?: { remaining?: number; reset_after?: number };
}

/** Discord's Gateway protocol: heartbeats, and a session that is resumed after a break so that no event is lost. */
export class DiscordGateway {
  readonly #token: string;
  #session: { id: string; url: string | undefined } | undefined;
  #sequence: number | null = null;
  /** A privileged intent. If it is not switched on for the bot, buttons and mentions still work without it. */
  #asksForContent = true;

  constructor(token: string) {
    this.#token = token;
  }

  /** Runs one connection, and gives each event to `onDispatch`. */
  async connect(
    lookUp: () => Promise<GatewayInfo>,
    onDispatch: (type: string, data: unknown) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const base = this.#session?.url ?? (await this.#generalUrl(lookUp));
    const url = Object.assign(new URL(base), { search: "v=10&encoding=json" });
    let heartbeat: NodeJS.Timeout | undefined;
    let isAcknowledged = true;
    let refusal: ChatError | undefined;
    const beat = (socket: JsonSocket): void => socket.send({ op: OP.heartbeat, d: this.#sequence });
    const beatAfter = (delay: number, interval: number, socket: JsonSocket): void => {
      heartbeat = setTimeout(() => {
        if (!isAcknowledged) return socket.drop();
        isAcknowledged = false;
        beat(socket);
        beatAfter(interval, interval, socket);
      }, delay);
    };

    const { closed } = await openJsonSocket<Frame>(url, signal, ({ op, s, t, d }, socket) => {
      if (op === OP.hello) {
        const { heartbeat_interval: interval } = d as { heartbeat_interval: number };
        beatAfter(interval * Math.random(), interval, socket);
        socket.send(this.#greeting());
      } else if (op === OP.ack) isAcknowledged = true;
      else if (op === OP.heartbeat) beat(socket);
      else if (op === OP.reconnect) socket.drop();
      else if (op === OP.invalidSession) {
        if (!this.#session) refusal = new ChatError("rate_limited", "Discord refused a new session", IDENTIFY_EVERY_MS);
        if (!d) this.#session = undefined;
        socket.drop();
      } else if (op === OP.dispatch) {
        this.#sequence = s ?? this.#sequence;
        if (t === "READY") {
          const ready = d as { session_id: string; resume_gateway_url?: string };
          this.#session = { id: ready.session_id, url: ready.resume_gateway_url ?? base };
        }
        onDispatch(t ?? "", d);
      }
    });
    const code = await closed
      .catch((thrown: unknown) => {
        // The session's own address may be gone for good, so the next attempt asks for the general one.
        if (this.#session) this.#session.url = undefined;
        throw thrown;
      })
      .finally(() => clearTimeout(heartbeat));
    if (refusal) throw refusal;
    this.#afterClose(code);
  }

  async #generalUrl(lookUp: () => Promise<GatewayInfo>): Promise<string> {
    const { url, session_start_limit: limit } = await lookUp();
    // Discord resets the token of a bot that goes past this limit.
    if (!this.#session && limit?.remaining !== undefined && limit.remaining <= 1)
      throw new ChatError("rate_limited", "the bot has begun too many sessions today", limit.reset_after);
    return url;
  }

  #greeting(): Frame {
    const token = this.#token;
    if (this.#session) return { op: OP.resume, d: { token, session_id: this.#session.id, seq: this.#sequence } };
    this.#sequence = null;
    const intents =
      INTENTS.guildMessages | INTENTS.directMessages | (this.#asksForContent ? INTENTS.messageContent : 0);
    return {
      op: OP.identify,
      d: { token, intents, properties: { os: process.platform, browser: "postern", device: "postern" } },
    };
  }

  #afterClose(code: number): void {
    const message = `Discord closed the connection with ${code}`;
    if (code === CLOSE.badToken) throw new ChatError("bad_token", message);
    if (CLOSE.fatal.includes(code)) throw new ChatError("other", message, FATAL_RETRY_MS);
    if (CLOSE.endsSession.includes(code) || code === CLOSE.disallowedIntent) this.#session = undefined;
    if (code !== CLOSE.disallowedIntent) return;
    if (!this.#asksForContent) throw new ChatError("forbidden", message, FATAL_RETRY_MS);
    this.#asksForContent = false;
  }
}
