// opencode 1 has no hook for a model's response, but its providers all end in the global `fetch`, those with a login too.

import { tolerate } from "../../machine/faults.js";
import { HARNESS } from "../conversation.js";
import type { Conversations } from "../conversations.js";

/** A request for a title or a summary names the session too, but offers no tools. */
function agentSessionOf(options: RequestInit | undefined): string | undefined {
  if (typeof options?.body !== "string" || !options.body.includes('"tools":')) return undefined;
  return new Headers(options.headers).get("x-opencode-session-id") ?? undefined;
}

/** Has each session watch its responses. Returns a function that undoes this. */
export function watchFetches(conversations: Conversations): () => void {
  const original = globalThis.fetch;
  // A proxy keeps the properties that Bun's `fetch` has.
  const watching = new Proxy(original, {
    apply(target, self, call: Parameters<typeof fetch>) {
      const [address, options] = call;
      const responding: Promise<Response> = Reflect.apply(target, self, call);
      const id = tolerate(HARNESS, () => agentSessionOf(options));
      if (!id) return responding;
      const url = address instanceof Request ? address.url : String(address);
      return responding.then((response) => conversations.visit(id, (conversation) => conversation.watch(url, response)) ?? response);
    },
  });
  globalThis.fetch = watching;
  return () => {
    // Under a later wrapper it stays, and has no session left to watch.
    if (globalThis.fetch === watching) globalThis.fetch = original;
  };
}
