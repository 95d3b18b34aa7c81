// The opencode plugin. Its two versions share a folder of plugins, but no API.

import { isOff } from "../machine/environment.js";
import type { Hooks, PluginInput } from "./v1/api.js";
import { hooksFor } from "./v1/hooks.js";
import type { Context } from "./v2/api.js";
import { register } from "./v2/hooks.js";

export default {
  id: "pawl",
  /** Version 1's way in. */
  server: async (input: PluginInput): Promise<Hooks> => (isOff() ? {} : hooksFor(input)),
  /** Version 2's. Version 1 calls it too, with a context that has no sessions. */
  setup: async (context: Context | { session?: undefined }) => (isOff() || !context.session ? undefined : register(context)),
};
