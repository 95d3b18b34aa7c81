// Saves one setting's value.

/** @import { Settings } from "../../base/protocol.js" */
/** @import { Scope, Setting } from "./scope.js" */
import { command } from "../../parts/command.js";
import { saveOver } from "../../parts/overwrite.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { readSettings } from "./scope.js";

/**
 * Gives the setting as it then stands. A text is first checked for secrets, and replaces only the value that the user saw.
 * @param {Setting} setting
 * @param {Scope} scope
 * @param {Settings[string]} value `null` takes the value away.
 * @param {string} seen
 */
export async function storeSetting(setting, scope, value, seen) {
  const { key, type } = setting;
  const read = async () => (await readSettings(scope, key)).settings[0] ?? setting;
  const request = { ...scope.fields, values: { [key]: value } };
  if (type === "text") {
    const choice = typeof value === "string" ? await askAboutSecrets(value) : {};
    await saveOver({
      seen,
      save: (was) => command("settings.set", { ...request, ...choice, was: { [key]: was } }),
      readNewer: async () => ({ text: String((await read()).value) }),
    });
  } else {
    await command("settings.set", request);
  }
  return read();
}
