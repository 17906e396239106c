import { type Cancellation, type Invocation, PosternError } from "@postern/core";
import { EventStream, type WebExchange } from "@postern/mcp-endpoint";
import { Json } from "@postern/mcp-wire";

type Emit = NonNullable<Invocation["emit"]>;

/**
 * Streams an operation's events as SSE, and then a "result" or an "error". The stream opens with the first event, so an
 * error before that still gets its own HTTP status.
 */
export function streamed(
  exchange: WebExchange,
  limits: ConstructorParameters<typeof EventStream>[1],
  cancellation: Cancellation,
  run: (emit: Emit) => Promise<unknown>,
): Promise<Response> {
  exchange.onHangUp(() => cancellation.cancel(new PosternError("cancelled", "The client hung up.")));
  let stream: EventStream | undefined;
  const emit: Emit = (event) => {
    stream ??= new EventStream(exchange, limits);
    stream.send(Json.of(event).text, event.type);
  };
  const ended = run(emit).then(
    (output) => emit({ type: "result", ...Object(output) }),
    (error: PosternError) => {
      if (!stream) throw error;
      emit({ type: "error", error: { code: error.code, message: error.message, data: error.data } });
    },
  );
  return Promise.race([exchange.response, ended.then(() => stream?.end()).then(() => exchange.response)]);
}
