// Saves one setting's value.

/** @import { SettingItem, Settings } from "../../base/protocol.js" */
import { query } from "../../base/api.js";
import { command } from "../../parts/command.js";
import { saveOver } from "../../parts/overwrite.js";
import { askAboutSecrets } from "../../parts/secrets.js";

/**
 * Gives the setting as it then stands. A text is first checked for secrets, and replaces only the value that the user saw.
 * @param {SettingItem} setting
 * @param {object} fields What says in a request where the change goes.
 * @param {Settings[string]} value `null` takes the value away.
 * @param {string} seen
 */
export async function storeSetting(setting, fields, value, seen) {
  const { key, type } = setting;
  const read = async () => (await query("settings.list", { ...fields, key })).items[0] ?? setting;
  const request = { ...fields, values: { [key]: value } };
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
