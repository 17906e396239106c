import { createDispatcher } from "@postern/core";
import { defineModule } from "../module.js";
import { auditModule } from "./audit.js";
import { keysModule } from "./keys.js";

/** Runs operations, for every interface that offers them. */
export const dispatcherModule = defineModule({
  needs: [auditModule, keysModule],
  open: ({ operationServices, audit, rates, live }) => ({
    dispatch: createDispatcher<never>({ services: operationServices, audit, rates, live }),
  }),
});
