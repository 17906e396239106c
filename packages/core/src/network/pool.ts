import { type Dispatcher, Pool } from "undici";
import { connectThrough, proxyRefusal } from "./proxy-connection.js";
import { type ProxyServer, proxyFor } from "./proxy-settings.js";

/** Rewrites requests to absolute form for an HTTP proxy, and turns the proxy's own refusals into errors. */
function forwarding(proxy: ProxyServer, target: URL): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (request, handler) =>
    dispatch(
      { ...request, path: target.origin + request.path, headers: { ...request.headers, ...proxy.headers } as never },
      {
        onRequestStart: (...given) => handler.onRequestStart?.(...given),
        onResponseStart(controller, status, headers, statusText) {
          const refusal = proxyRefusal(proxy, target, status, headers);
          if (refusal) controller.abort(refusal);
          else handler.onResponseStart?.(controller, status, headers, statusText);
        },
        onResponseData: (...given) => handler.onResponseData?.(...given),
        onResponseEnd: (...given) => handler.onResponseEnd?.(...given),
        onResponseError: (...given) => handler.onResponseError?.(...given),
      },
    );
}

/**
 * Keep-alive connections to one origin, through the environment's proxy if it gives one. undici's ProxyAgent is not
 * used: its errors don't name the proxy, and it takes a 407 to a forwarded request for the server's own answer.
 */
export function poolFor(origin: string | URL, options: Pool.Options = {}): Dispatcher {
  const target = new URL(origin);
  let proxy: ProxyServer | undefined;
  try {
    proxy = proxyFor(target);
  } catch (error) {
    // Each request fails, as with a proxy that is down.
    return new Pool(target.origin, { connect: (_, done) => queueMicrotask(() => done(error as Error, null)) });
  }
  if (!proxy) return new Pool(target.origin, options);
  const pool = new Pool(target.origin, {
    ...options,
    connect: (_, done) =>
      void connectThrough(proxy, target, options.connectTimeout).then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      ),
  });
  return target.protocol === "https:" ? pool : pool.compose(forwarding(proxy, target));
}
