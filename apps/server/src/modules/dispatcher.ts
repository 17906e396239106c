import { createDispatcher } from "@postern/core";
import { defineModule } from "../module.js";
import { keysModule } from "./access/keys.js";
import { auditModule } from "./audit.js";

/** Runs operations, for every interface that offers them. */
export const dispatcherModule = defineModule({
  needs: [auditModule, keysModule],
  open: ({ operationServices, audit, rates, live }) => ({
    dispatch: createDispatcher<never>({ services: operationServices, audit, rates, live }),
  }),
});
