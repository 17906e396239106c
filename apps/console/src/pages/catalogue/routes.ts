import { routes } from "../../shell/routes";
import { Playground } from "./playground";
import { Server } from "./server";
import { Servers } from "./servers";
import { Toolkit, Toolkits } from "./toolkits";
import { Tools } from "./tools";
import { VirtualServers } from "./virtual-servers";
import "./catalogue.css";

export default routes({
  "/servers": Servers,
  "/servers/:id": Server,
  "/tools": Tools,
  "/tools/:name": Playground,
  "/toolkits": Toolkits,
  "/toolkits/:id": Toolkit,
  "/virtual-servers": VirtualServers,
});
