// What the environment says, read as the `pawl` command reads it.

import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Settings } from "../binding/protocol.js";
import { SETTING_VARIABLES } from "../generated/constants.js";

/** A variable that is set and not empty. */
export const variable = (name: string): string | undefined => process.env[name] || undefined;

/** Whether `PAWL_OFF` switches pawl off for this process. */
export const isOff = (): boolean => !["0", "false", "no"].includes(variable("PAWL_OFF")?.toLowerCase() ?? "0");

export const locale = (): string | undefined => ["LC_ALL", "LC_MESSAGES", "LANG"].map(variable).find(Boolean);

export const settingsFromVariables = (): Settings =>
  Object.fromEntries(SETTING_VARIABLES.map((name) => [name, variable(name)]).filter(([, value]) => value));

function localDataFolder(): string {
  if (process.platform === "win32") return variable("LOCALAPPDATA") ?? join(homedir(), "AppData", "Local");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  const chosen = variable("XDG_DATA_HOME");
  return chosen && isAbsolute(chosen) ? chosen : join(homedir(), ".local", "share");
}

const home = () => variable("PAWL_HOME") ?? join(localDataFolder(), "pawl");

/** A path in pawl's home folder. */
export const inHome = (...names: string[]): string => resolve(home(), ...names);

export const storeAddress = (): string => variable("PAWL_STORE") ?? inHome("store.sqlite");

export const isServer = (address: string): boolean => /^postgres(ql)?:\/\//.test(address);

/** The store's URL or absolute path, spelled as the command spells it: with its links and, but on Windows, its `..`. */
export function storeName(): string {
  const given = variable("PAWL_STORE") ?? `${home()}/store.sqlite`;
  if (isServer(given)) return given;
  if (process.platform === "win32") return resolve(given);
  const parts = (isAbsolute(given) ? given : `${process.cwd()}/${given}`).split("/");
  return `/${parts.filter((part) => part !== "" && part !== ".").join("/")}`;
}
