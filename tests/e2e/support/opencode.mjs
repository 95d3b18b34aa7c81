// The pinned opencode, set up in a sandbox as the harnesses of `harnesses.mjs` are.

import { join } from "node:path";
import { launcher } from "./harnesses.mjs";
import { call } from "./model.mjs";
import { tool } from "./sandbox.mjs";

const VERSIONS = {
  1: { program: "opencode-linux-x64", flags: [], shell: (command) => call("bash", { command, description: "Run a command" }) },
  // Without the flag, version 2 leaves a service running.
  2: { program: "@opencode/cli-linux-x64", flags: ["--standalone"], shell: (command) => call("shell", { command }) },
};

/**
 * `version` is 1 or 2, and `api` the provider's package. `headless(task, { resume, args, env, cwd })` runs one turn.
 * `folder` holds the settings and plugins, and `database` is the log.
 */
export function opencode(box, url, version, api = "@ai-sdk/openai-compatible") {
  const { program, flags, shell } = VERSIONS[version];
  const folder = join(box.home, ".config/opencode");
  const mock = { npm: api, options: { baseURL: `${url}/v1`, apiKey: "dummy" }, models: { "mock-model": {} } };
  const settings = { model: "mock/mock-model", autoupdate: false, share: "disabled", snapshot: false, provider: { mock } };
  box.write(join(folder, "opencode.json"), JSON.stringify(settings));
  const harness = launcher(box, {
    command: tool(`opencode-${version}`, `node_modules/${program}/bin/opencode`),
    // With a plugin present, version 1 asks npm for its types at each start.
    env: { npm_config_offline: "true", OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1" },
    shell,
  });
  const headless = (task, { resume, args = [], ...options } = {}) =>
    harness.run(["run", ...flags, ...(resume ? ["--continue"] : ["--title", "Test"]), ...args, task], options);
  return { ...harness, headless, folder, database: join(box.home, ".local/share/opencode/opencode.db") };
}
