// The vendors' rules for a request, from their documents, their SDKs' types and public reports of their errors.

import { chat } from "./chat.mjs";
import { gemini } from "./gemini.mjs";
import { messages } from "./messages.mjs";
import { responses } from "./responses.mjs";

export { Refusal } from "./common.mjs";

/**
 * One server's rules, by the end of the request's path. Each takes a body, and throws a `Refusal` or returns what the
 * response needs, with `keep(response, blocks)` to call if that is sent to its end.
 */
export const startRules = () => ({
  "/messages": messages(),
  "/chat/completions": chat(),
  "/responses": responses(),
  ":streamGenerateContent": gemini(),
});
