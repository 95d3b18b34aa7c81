// DSH's web profile with the package installed.

import { join } from "node:path";
import * as harnesses from "./harnesses.mjs";
import { printedAddress } from "./page.mjs";
import { built, tool } from "./sandbox.mjs";

/** `version` is `dsh`, which has a login, or `dsh-web`, the only one whose own page renders. Returns the address that it prints. */
export async function startDshWeb(box, modelUrl, version) {
  const { command, env } = harnesses.dsh(box, modelUrl);
  const [program, ...leading] =
    version === "dsh" ? [command] : [tool("node", "bin/node"), tool(version, "node_modules/@deepseek-ai/dsh/lib/bin.js")];
  box.write(join(box.pawlHome, "backend.json"), JSON.stringify({ kind: "none" }));
  await box.succeed(program, [...leading, "plugin", "--profile", "web", "add", "--offline", built("pawl.tgz")], { env });
  return printedAddress(box.start(program, [...leading, "--profile", "web", "--no-open", "--port", "0"], { env }));
}
