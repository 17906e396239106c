import { routes } from "../../shell/routes";
import { Server } from "./server/server";
import { Servers } from "./servers";
import { Tool } from "./tool/tool";
import { Tools } from "./tool/tools";
import { Toolkit } from "./toolkit/toolkit";
import { Toolkits } from "./toolkit/toolkits";
import { VirtualServers } from "./virtual-servers";
import "./catalogue.css";

export default routes({
  "/servers": Servers,
  "/servers/:id": Server,
  "/tools": Tools,
  "/tools/:name": Tool,
  "/toolkits": Toolkits,
  "/toolkits/:id": Toolkit,
  "/virtual-servers": VirtualServers,
});
