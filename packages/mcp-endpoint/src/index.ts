export type { Catalogue, EndpointOptions } from "./catalogue.js";
export { Endpoint, refuse, type TransportKind } from "./endpoint.js";
export { EventStream } from "./event-stream.js";
export type { Exchange, OnGrowth } from "./exchange.js";
export { type Supplement, supplemented } from "./extended-catalogue.js";
export { Forwarder } from "./forwarder.js";
export { NodeExchange } from "./node-exchange.js";
export { OperationTools } from "./operation-tools.js";
export { readBytes, WebExchange } from "./web-exchange.js";
