import type { Principal } from "@postern/core";
import {
  EMPTY_OBJECT,
  encodeNotification,
  FEATURES,
  type Feature,
  Json,
  type JsonObject,
  Meta,
  withMeta,
} from "@postern/mcp-wire";
import { EventStream } from "../http/event-stream.js";
import type { Exchange } from "../http/exchange.js";
import { checkParams } from "../methods.js";
import type { EndpointSettings } from "../options.js";
import { ResourceSubscriptions } from "../resource-subscriptions.js";
import { type RpcRequest, replyResponse } from "../responses.js";
import type { Subscriber, Subscribers } from "../subscribers.js";

/** Serves `subscriptions/listen`: one stream, with only the changes that the client asked for. */
export async function serveListen(
  options: EndpointSettings,
  subscribers: Subscribers,
  principal: Principal,
  request: RpcRequest,
  exchange: Exchange,
): Promise<void> {
  checkParams("subscriptions/listen", request.params);
  const filter = request.params.value.notifications as JsonObject & { resourceSubscriptions?: string[] };
  const features = FEATURES.filter((feature) => filter[`${feature}ListChanged`] === true);
  const withSubscriptionId = (params: Json<JsonObject>): Json<JsonObject> =>
    withMeta(params, { [Meta.subscriptionId]: Json.trusted(request.id) });

  let stream: EventStream | undefined;
  let closed = false;
  /** Changes that came before the acknowledgement, which must be the first message. */
  const early = new Set<Feature>();
  const emit = (method: string, params: Json<JsonObject>): void => {
    stream?.announce(encodeNotification(method, withSubscriptionId(params)));
  };
  const capabilities = request.params.get("_meta")?.get<JsonObject>(Meta.capabilities);
  const watcher = { principal, era: "modern" as const, capabilities, params: request.params };
  const subscriptions = new ResourceSubscriptions(options, watcher, (params) =>
    emit("notifications/resources/updated", params),
  );
  const subscriber: Subscriber = {
    get principal() {
      return watcher.principal;
    },
    switchPrincipal(next) {
      watcher.principal = next;
      for (const feature of features) subscriber.listChanged(feature);
    },
    listChanged(feature) {
      if (!stream) early.add(feature);
      else if (features.includes(feature)) emit(`notifications/${feature}/list_changed`, EMPTY_OBJECT);
    },
    close() {
      closed = true;
      subscribers.delete(subscriber);
      subscriptions.clear();
      stream?.send(replyResponse(request, { result: withSubscriptionId(EMPTY_OBJECT) }).body);
      stream?.end();
    },
  };
  subscribers.add(subscriber);

  // A resource that can't be watched is left out of the acknowledgement, which is how the client learns so.
  const wanted = [...new Set(filter.resourceSubscriptions)].slice(0, options.limits.subscriptions_per_session);
  const outcomes = await Promise.allSettled(wanted.map((uri) => subscriptions.add(uri)));
  const watched = wanted.filter((_, index) => outcomes[index]?.status === "fulfilled");
  const accepted: JsonObject = Object.fromEntries(features.map((feature) => [`${feature}ListChanged`, true]));
  if (watched.length > 0) accepted.resourceSubscriptions = watched;

  stream = new EventStream(exchange, options.limits);
  emit("notifications/subscriptions/acknowledged", Json.of({ notifications: accepted }));
  for (const feature of early) subscriber.listChanged(feature);
  if (closed || Object.keys(accepted).length === 0) subscriber.close();
  else exchange.onHangUp(subscriber.close);
}
