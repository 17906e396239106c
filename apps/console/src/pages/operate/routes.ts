import { routes } from "../../shell/routes";
import { Approval, Approvals } from "./approvals";
import { Audit, AuditSearch } from "./audit";
import { Overview } from "./overview";
import { Rules } from "./rules";
import "./operate.css";

export default routes({
  "/overview": Overview,
  "/approvals": Approvals,
  "/approvals/:id": Approval,
  "/rules": Rules,
  "/audit": Audit,
  "/audit/:search": AuditSearch,
});
