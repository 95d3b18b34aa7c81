import type { ModelJob } from "../binding/protocol.js";

export interface Route {
  provider: string;
  model: string;
}

/** A job stays with the session's provider, which `jobs.model` may name before a slash, as opencode does. */
export function routeOf({ model }: ModelJob, own: Route): Route {
  const prefix = `${own.provider}/`;
  return model ? { ...own, model: model.startsWith(prefix) ? model.slice(prefix.length) : model } : own;
}
