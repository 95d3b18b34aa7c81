// The pinned harnesses, each set up in a sandbox to talk to the model at `url` and to nothing else.
// Each has `command`, `env`, `run(args, options)` and `start(args, options)` as the sandbox does, and `shell(command)`,
// a scripted call of its shell tool.

import { globSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { call } from "./model.mjs";
import { tool } from "./sandbox.mjs";

const PLATFORM = `${process.platform}-${process.arch}`;

export function launcher(box, { command, leading = [], env, shell }) {
  const launch =
    (method) =>
    (args, options = {}) =>
      box[method](command, [...leading, ...args], { ...options, env: { ...env, ...options.env } });
  return { command, leading, env, shell, run: launch("run"), start: launch("start"), succeed: launch("succeed") };
}

/** `version` is `dsh` or `dsh-v3`. `headless(task, { resume, args, env })` runs one turn. */
export function dsh(box, url, version = "dsh") {
  const harness = launcher(box, {
    command: tool(version, `deepseek_harness_runtime/runtime/deepseek-harness-sdk-runtime-${PLATFORM}`),
    env: {
      PATH: `${tool("pnpm", "node_modules/.bin")}:${box.env.PATH}`,
      DSH_HOME: join(box.home, ".dsh"),
      DSH_TELEMETRY_DISABLED: "1",
      DSH_PERMISSION_MODE: "danger-full-access",
      DEEPSEEK_API_KEY: "test",
      DEEPSEEK_BASE_URL: url,
    },
    shell: (command) => call("bash", { command, description: "Run a command" }),
  });
  const sideCalls = ["session-title-llm", "plugin-package-inventory-deepseek", ...(version === "dsh" ? ["session-log-deepseek"] : [])];
  const quiet = box.write(join(box.root, "quiet.yml"), JSON.stringify(sideCalls.map((id) => ({ id, disabled: true }))));
  const logs = () => globSync(join(harness.env.DSH_HOME, "sessions/*/*/session*.zstd"));
  const lastSession = () => basename(dirname(logs().sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0]));
  const headless = (task, { resume, args = [], ...options } = {}) =>
    harness.run(["--profile", "headless", "--patch", quiet, ...(resume ? ["--session-id", lastSession()] : []), ...args, task], options);
  return { ...harness, headless, quiet, logs };
}

/** `api` is `openai-completions`, `openai-responses` or `anthropic-messages`. The models are `mock-model` and `mock-cheap`. */
export function pi(box, url, api = "openai-completions") {
  const folder = join(box.home, ".pi/agent");
  const models = ["mock-model", "mock-cheap"].map((id) => ({ id, reasoning: true }));
  const mock = { baseUrl: api === "anthropic-messages" ? url : `${url}/v1`, api, apiKey: "dummy", models };
  box.write(join(folder, "models.json"), JSON.stringify({ providers: { mock } }));
  box.write(join(folder, "settings.json"), JSON.stringify({ defaultProvider: "mock", defaultModel: "mock-model" }));
  return launcher(box, {
    command: tool("node", "bin/node"),
    leading: [tool("pi", "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js")],
    env: { PI_CODING_AGENT_DIR: folder, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" },
    shell: (command) => call("bash", { command }),
  });
}

export function claudeCode(box, url) {
  const folder = join(box.home, ".claude");
  mkdirSync(folder, { recursive: true });
  return launcher(box, {
    command: tool("claude-code", `node_modules/@anthropic-ai/claude-code-${PLATFORM}/claude`),
    env: {
      CLAUDE_CONFIG_DIR: folder,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_ERROR_REPORTING: "1",
    },
    shell: (command) => call("Bash", { command }),
  });
}

export function codex(box, url, model = "mock-model") {
  const folder = join(box.home, ".codex");
  const vendor = tool("codex", `node_modules/@openai/codex-${PLATFORM}/vendor`);
  box.write(
    join(folder, "config.toml"),
    `model = "${model}"
model_provider = "mock"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
`,
  );
  return launcher(box, {
    command: join(vendor, readdirSync(vendor)[0], "bin/codex"),
    env: { CODEX_HOME: folder, MOCK_KEY: "dummy" },
    shell: (cmd) => call("exec_command", { cmd }),
  });
}

const NO_REPORTS = { privacy: { usageStatisticsEnabled: false }, telemetry: { enabled: false } };

export function geminiCli(box, url) {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    model: { name: "gemini-3-pro-preview" },
    ...NO_REPORTS,
  };
  box.write(join(box.home, ".gemini/settings.json"), JSON.stringify(settings));
  return launcher(box, {
    command: tool("gemini-cli", "node_modules/.bin/gemini"),
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    shell: (command) => call("run_shell_command", { command }),
  });
}

export function qwenCode(box, url) {
  const settings = {
    security: { auth: { selectedType: "openai" } },
    general: { enableAutoUpdate: false },
    // As on its screen. Without a terminal, it loses the output of a quick command on a busy machine.
    tools: { shell: { enableInteractiveShell: true } },
    // Its own memory would ask the model again after a turn.
    memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
    ...NO_REPORTS,
  };
  box.write(join(box.home, ".qwen/settings.json"), JSON.stringify(settings));
  return launcher(box, {
    command: tool("qwen-code", "node_modules/.bin/qwen"),
    env: { OPENAI_API_KEY: "dummy", OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: "mock-model" },
    shell: (command) => call("run_shell_command", { command }),
  });
}

export function copilot(box, url) {
  mkdirSync(join(box.home, ".copilot"), { recursive: true });
  return launcher(box, {
    command: tool("copilot", `node_modules/@github/copilot-${PLATFORM}/copilot`),
    env: { COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false", COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: "mock-model" },
    shell: (command) => call("bash", { command, description: "Run a command" }),
  });
}
