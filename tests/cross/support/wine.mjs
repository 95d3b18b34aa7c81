// A Windows machine under Wine, with one user.

import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { jsonLines, sandbox } from "../../e2e/support/sandbox.mjs";
import { crossBuilt, launcher } from "./programs.mjs";

/** Wine makes USERPROFILE and LOCALAPPDATA from this name, whatever the environment says they are. */
const USER = "Zoë Doe";

export const PROFILE = `C:\\users\\${USER}`;
export const PAWL_HOME = `${PROFILE}\\AppData\\Local\\pawl`;
export const INSTALLED = `${PAWL_HOME}\\bin\\pawl.exe`;
export const DOWNLOADED = "C:\\Downloads\\pawl.exe";
export const PROJECT = `${PROFILE}\\source\\shop`;

function boot(scope) {
  const prefix = mkdtempSync(join(tmpdir(), "pawl-wine-"));
  const env = { USER, WINEPREFIX: prefix, WINEDEBUG: "-all", WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=" };
  // Wine's services outlive the program that starts them, and would hold its pipes.
  const options = { env: { ...env, PATH: "/usr/bin:/bin", HOME: prefix, LANG: "C.UTF-8" }, stdio: "ignore" };
  scope.after(() => {
    // Both reach only this prefix's server.
    for (const flag of ["--kill", "--wait"]) spawnSync("wineserver", [flag], options);
    rmSync(prefix, { recursive: true, force: true, maxRetries: 5 });
  });
  execFileSync("wineserver", ["--persistent"], options);
  execFileSync("wineboot", ["--init"], options);
  const library = join(prefix, "drive_c/windows/system32/bcryptprimitives.dll");
  execFileSync("x86_64-w64-mingw32-gcc", ["-shared", "-o", library, join(import.meta.dirname, "bcryptprimitives.c"), "-ladvapi32"]);
  return { drive: join(prefix, "drive_c"), env };
}

/**
 * Starts Wine, which stops with `scope`: `{ after }` for a whole file. Returns a function that gives a test the machine,
 * with an empty user folder. Its paths are those of Windows, and `local(path)` is where one lies here.
 */
export function startWine(scope) {
  const program = crossBuilt("x86_64-pc-windows-gnu", "pawl.exe");
  const { drive, env } = boot(scope);
  const local = (path) => join(drive, path.slice("C:".length).replaceAll("\\", "/"));
  mkdirSync(local("C:\\Downloads"));
  copyFileSync(program, local(DOWNLOADED));

  return function logIn(t) {
    rmSync(local(PROFILE), { recursive: true, force: true, maxRetries: 5 });
    for (const folder of [`${PROFILE}\\Temp`, `${PROFILE}\\AppData\\Local`, PROJECT]) mkdirSync(local(folder), { recursive: true });
    const box = sandbox(t);
    Object.assign(box.env, env, { PAWL_HOME: undefined });
    const cwd = local(PROJECT);
    const read = (path) => readFileSync(local(path), "utf8");
    const errors = `${PAWL_HOME}\\errors.jsonl`;
    return {
      box,
      program: launcher(box, "bin/pawl", ["wine", DOWNLOADED]),
      profile: PROFILE,
      project: PROJECT,
      separator: "\\",
      local,
      read,
      has: (path) => existsSync(local(path)),
      write: (path, content) => box.write(local(path), content),
      start: (exe, args, options) => box.start("wine", [exe, ...args], { cwd, ...options }),
      run: (exe, args, options) => box.run("wine", [exe, ...args], { cwd, ...options }),
      succeed: (exe, args, options) => box.succeed("wine", [exe, ...args], { cwd, ...options }),
      pawl: (...args) => box.succeed("wine", [DOWNLOADED, ...args], { cwd }),
      faults: () => (existsSync(local(errors)) ? jsonLines(read(errors)).map((fault) => fault.message) : []),
    };
  };
}
