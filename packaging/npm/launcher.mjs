#!/usr/bin/env node
// The `pawl` of the package pawl-cli: it runs the binary of whichever platform's package npm has installed.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";

/**
 * Exits as a shell does for a command that it cannot find. 1 and 2 are pawl's own answers.
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`pawl: ${message}`);
  process.exit(127);
}

function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `pawl-binary-${platform}`;
  const packages = Object.keys(require("./package.json").optionalDependencies);
  if (!packages.includes(name)) {
    const platforms = packages.map((known) => known.replace("pawl-binary-", "")).join(", ");
    fail(`there is no binary for ${platform}, only for ${platforms}. Build pawl from its source.`);
  }
  try {
    return require.resolve(`${name}/bin/${isWindows ? "pawl.exe" : "pawl"}`);
  } catch {
    const musl = process.platform === "linux" ? " It needs glibc: with musl, as on Alpine, build pawl from its source." : "";
    fail(`the package ${name}, which holds the binary, is missing. Install pawl-cli with its optional dependencies.${musl}`);
  }
}

/**
 * @param {string} binary
 * @param {string[]} args
 */
function runAsChild(binary, args) {
  const child = spawn(binary, args, { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
    // On Windows the console tells the child itself, and `kill` would give it no time to clean up.
    process.on(signal, () => isWindows || child.kill(signal));
  }
  child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    // The exit code is for a signal that Node ignores.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

const binary = findBinary();
const args = process.argv.slice(2);
// From Node 22.15 on, the binary can take this process's place.
if (process.execve && !isWindows) process.execve(binary, [binary, ...args], process.env);
else runAsChild(binary, args);
