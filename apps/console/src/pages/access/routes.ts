import { routes } from "../../shell/routes";
import { Clients } from "./clients";
import { Connections } from "./connections";
import { Credentials } from "./credentials";
import { Keys } from "./keys";

export default routes({
  "/keys": Keys,
  "/clients": Clients,
  "/credentials": Credentials,
  "/connections": Connections,
});
