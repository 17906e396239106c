import { routes } from "../../shell/routes";
import { Approval, Approvals } from "./approvals";
import { Audit, AuditSearch } from "./audit";
import { Overview } from "./overview";
import "./operate.css";

export default routes({
  "/overview": Overview,
  "/approvals": Approvals,
  "/approvals/:id": Approval,
  "/audit": Audit,
  "/audit/:search": AuditSearch,
});
