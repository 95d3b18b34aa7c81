// The packages that carry the command, and a user's machine to install them on.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, globSync, mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT, sandbox, tool } from "./sandbox.mjs";

export const PLATFORM = `${process.platform}-${process.arch}`;

const PATTERNS = {
  wheel: `pawl_cli-*-manylinux_*_${{ x64: "x86_64", arm64: "aarch64" }[process.arch]}.whl`,
  standalone: `pawl-cli-${PLATFORM}-*.tgz`,
  dependency: `npm-registry/pawl-binary-${PLATFORM}-*.tgz`,
  launcher: "npm-registry/pawl-cli-*.tgz",
};

/** The one package in `dist/` of that kind, which is a key of `PATTERNS`. */
export function packed(kind) {
  const found = globSync(join(ROOT, "dist", PATTERNS[kind]));
  assert.equal(found.length, 1, `dist/ must hold one ${PATTERNS[kind]}: run \`./x dist\``);
  return found[0];
}

/** Copies a package into the project, and returns the path that a user would type. */
export function download(box, kind) {
  const name = basename(packed(kind));
  copyFileSync(packed(kind), join(box.work, name));
  return `./${name}`;
}

/** A sandbox whose PATH has a shell, the installers, and the folder `box.bin` that they install into. It has no compiler. */
export function userMachine(t) {
  const box = sandbox(t);
  const python = execFileSync(tool("pipx", "bin/python"), ["-c", "import os, sys; print(os.path.realpath(sys.executable))"]);
  const programs = {
    sh: "/bin/sh",
    python3: python.toString().trim(),
    uv: tool("uv", "bin/uv"),
    pipx: tool("pipx", "bin/pipx"),
    ...Object.fromEntries(["node", "npm", "npx"].map((name) => [name, tool("node", `bin/${name}`)])),
  };
  const tools = join(box.root, "tools");
  mkdirSync(tools);
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(tools, name));
  box.bin = join(box.home, ".local/bin");
  Object.assign(box.env, {
    PATH: `${box.bin}:${tools}`,
    UV_OFFLINE: "1",
    PIP_NO_INDEX: "1",
    PIP_FIND_LINKS: tool("pip-wheel", "."),
    npm_config_offline: "true",
    npm_config_prefix: join(box.home, ".local"),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  });
  return box;
}

/** The variables with which npm asks the registry at `url`, and no other. */
export const fromRegistry = (url) => ({ env: { npm_config_offline: "false", npm_config_registry: url } });
