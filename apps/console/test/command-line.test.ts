import { expect, test } from "vitest";
import { splitCommand } from "../src/pages/catalogue/server/command-line";

test.each([
  [`npx -y server "/my files" --name='a b'`, "npx", ["-y", "server", "/my files", "--name=a b"]],
  ["/opt/My Tools/server", "/opt/My Tools/server", []],
  ["/opt/A - B/server", "/opt/A - B/server", []],
  ["/opt/bin/server /srv/files", "/opt/bin/server", ["/srv/files"]],
  ["./server --port 1", "./server", ["--port", "1"]],
  ["/opt/bin/server .", "/opt/bin/server", ["."]],
  [`"/opt/My Tools/server" stdio`, "/opt/My Tools/server", ["stdio"]],
  ["node it's.js", "node it's.js", []],
  [" node ", "node", []],
])("a pasted command line is split as a shell would, unless that is in doubt: %s", (line, command, args) => {
  expect(splitCommand(line, ["last"])).toEqual({ command, args: [...args, "last"] });
});
