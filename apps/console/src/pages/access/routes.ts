import { routes } from "../../shell/routes";
import { Clients } from "./clients";
import { Connections } from "./connections";
import { CredentialPage, Credentials } from "./credentials";
import { GroupPage, Groups } from "./groups";
import { KeyPage } from "./key";
import { Keys } from "./keys";
import { Why } from "./why";
import "./access.css";

export default routes({
  "/keys": Keys,
  "/keys/:name": KeyPage,
  "/groups": Groups,
  "/groups/:name": GroupPage,
  "/why": Why,
  "/clients": Clients,
  "/credentials": Credentials,
  "/credentials/:name": CredentialPage,
  "/connections": Connections,
});
