import { type Cancellation, type Limits, messageOf, PosternError } from "@postern/core";
import type { Dispatcher } from "undici";
import { ByteCollector } from "./byte-collector.js";

export interface Exchanged {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Empty where it was streamed. */
  body: Buffer;
}

interface ExchangeOptions {
  limits: Limits;
  cancellation?: Cancellation | undefined;
  /** Called with the status and headers. If it returns a function, that gets each body chunk and may throw to abort. */
  onHead?(response: Exchanged): ((chunk: Buffer) => void) | undefined;
}

const NOTHING = Buffer.alloc(0);
/** A stream yields to the event loop after this many bytes, so a flood of small events can't block other calls. */
const STREAMED_BYTES_PER_TURN = 16_384;

export function replyTooLarge({ message_size }: Limits): PosternError {
  return new PosternError(
    "too_large",
    `The server's reply is larger than limits.message_size (${message_size} bytes).`,
  );
}

/**
 * Makes one HTTP request, without retries and without allocating a stream or a `Response`. Resolves when the response
 * has ended. A broken connection is `unavailable` if nothing was sent, and otherwise `outcome_unknown`.
 */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  options: ExchangeOptions,
): Promise<Exchanged> {
  const { limits, cancellation, onHead } = options;
  return new Promise((resolve, reject) => {
    let running: Dispatcher.DispatchController | undefined;
    let response: Exchanged;
    let feed: ((chunk: Buffer) => void) | undefined;
    let streamed = 0;
    const body = new ByteCollector();
    cancellation?.onCancel((reason) => {
      reject(reason);
      running?.abort(reason);
    });
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        running = controller;
        if (cancellation?.reason) controller.abort(cancellation.reason);
      },
      onResponseStart(_, status, headers) {
        response = { status, headers, body: NOTHING };
        feed = onHead?.(response);
      },
      onResponseData(controller, chunk) {
        if (feed) {
          feed(chunk);
          streamed += chunk.length;
          if (streamed < STREAMED_BYTES_PER_TURN) return;
          streamed = 0;
          controller.pause();
          setImmediate(() => running?.resume());
        } else if (body.size + chunk.length > limits.message_size) controller.abort(replyTooLarge(limits));
        else body.add(chunk);
      },
      onResponseEnd() {
        running = undefined;
        response.body = body.take();
        resolve(response);
      },
      onResponseError(_, cause) {
        reject(
          cause instanceof PosternError
            ? cause
            : new PosternError(running ? "outcome_unknown" : "unavailable", messageOf(cause)),
        );
      },
    });
  });
}

/** The header that a URL's user and password stand for. */
export function basicAuthOf({ username, password }: URL): { authorization: string } | undefined {
  return username || password ? { authorization: `Basic ${btoa(unescape(`${username}:${password}`))}` } : undefined;
}
