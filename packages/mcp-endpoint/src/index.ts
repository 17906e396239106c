export type { Catalogue, EndpointOptions } from "./catalogue.js";
export { Endpoint, refuse, type TransportKind } from "./endpoint.js";
export type { Exchange } from "./exchange.js";
export { NodeExchange } from "./node-exchange.js";
export { readBytes, WebExchange } from "./web-exchange.js";
