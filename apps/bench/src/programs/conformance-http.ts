import { serve } from "@hono/node-server";
import { createFixtureEndpoint } from "../conformance/fixture/endpoint.js";

serve({ fetch: createFixtureEndpoint(), hostname: "127.0.0.1", port: Number(process.argv[2]) });
