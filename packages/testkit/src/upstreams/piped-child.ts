const PIPE = `const s = require("net").connect(+process.argv[1], "127.0.0.1"); s.setNoDelay(true);
  process.stdin.pipe(s).pipe(process.stdout); s.on("close", () => process.stdout.write("", () => process.exit()));`;

/** The settings of a stdio server that is a real child, piped to a loopback port on which the test answers for it. */
export const pipedChild = (port: number) => ({ command: process.execPath, args: ["-e", PIPE, String(port)] });
