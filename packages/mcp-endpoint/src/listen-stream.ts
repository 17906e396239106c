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
import { answerWith, type Inbound } from "./answers.js";
import { type Audience, type Listener, Watches } from "./audience.js";
import type { EndpointOptions } from "./catalogue.js";
import { EventStream } from "./event-stream.js";
import type { Exchange } from "./exchange.js";
import { checkParams } from "./methods.js";

/** Serves `subscriptions/listen`: one stream, with only the changes that the client asked for. */
export async function serveListen(
  options: EndpointOptions,
  audience: Audience,
  principal: Principal,
  request: Inbound,
  exchange: Exchange,
): Promise<void> {
  checkParams("subscriptions/listen", request.params);
  const filter = request.params.value.notifications as JsonObject & { resourceSubscriptions?: string[] };
  const features = FEATURES.filter((feature) => filter[`${feature}ListChanged`] === true);
  const stamp = (params: Json<JsonObject>): Json<JsonObject> =>
    withMeta(params, { [Meta.subscriptionId]: Json.trusted(request.id) });

  let stream: EventStream | undefined;
  let closed = false;
  /** Nothing may go ahead of the acknowledgement. */
  const early = new Set<Feature>();
  const emit = (method: string, params: Json<JsonObject>): void => {
    stream?.announce(encodeNotification(method, stamp(params)));
  };
  const capabilities = request.params.get("_meta")?.get<JsonObject>(Meta.capabilities);
  const watches = new Watches(options, { principal, era: "modern", capabilities }, (params) =>
    emit("notifications/resources/updated", params),
  );
  const listener: Listener = {
    principal,
    listChanged(feature) {
      if (!stream) early.add(feature);
      else if (features.includes(feature)) emit(`notifications/${feature}/list_changed`, EMPTY_OBJECT);
    },
    close() {
      closed = true;
      audience.leave(listener);
      watches.clear();
      stream?.send(answerWith(request, { result: stamp(EMPTY_OBJECT) }).body);
      stream?.end();
    },
  };
  audience.join(listener);

  // A resource that can't be watched is left out of the acknowledgement, which is how the client learns so.
  const wanted = [...new Set(filter.resourceSubscriptions)].slice(0, options.limits.subscriptions_per_session);
  const outcomes = await Promise.allSettled(wanted.map((uri) => watches.add(uri)));
  const watched = wanted.filter((_, index) => outcomes[index]?.status === "fulfilled");
  const honoured: JsonObject = Object.fromEntries(features.map((feature) => [`${feature}ListChanged`, true]));
  if (watched.length > 0) honoured.resourceSubscriptions = watched;

  stream = new EventStream(exchange, options.limits);
  emit("notifications/subscriptions/acknowledged", Json.of({ notifications: honoured }));
  for (const feature of early) listener.listChanged(feature);
  if (closed || Object.keys(honoured).length === 0) listener.close();
  else exchange.onHangUp(listener.close);
}
