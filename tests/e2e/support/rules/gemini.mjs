// What Google's Gemini API refuses. With a Google account as the login, the request is wrapped in `request`.

import { refuseIf } from "./common.mjs";

/** What Google's documents let a client send for a call that the model did not make. */
const UNCHECKED = "skip_thought_signature_validator";

const LEVELS = [
  [/^gemini-[12]/, []],
  [/^gemini-3-pro/, ["LOW", "HIGH"]],
  [/^/, ["MINIMAL", "LOW", "MEDIUM", "HIGH"]],
];

const sign = (name) => Buffer.from(`signed ${name}`).toString("base64");

const having = (turn, field) => turn?.parts.filter((part) => part[field]) ?? [];

/** Google's library keeps each chunk of a response as a content of its own. */
function turnsOf(contents) {
  const turns = [];
  for (const [at, { role = "user", parts }] of contents.entries()) {
    refuseIf(!["user", "model"].includes(role), "Please use a valid role: user, model.");
    refuseIf(!parts?.length, `* GenerateContentRequest.contents[${at}].parts: contents.parts must not be empty.`);
    if (role === "model" && turns.at(-1)?.role === role) turns.at(-1).parts.push(...parts);
    else turns.push({ role, parts: [...parts] });
  }
  return turns;
}

function checkPairs(turns) {
  for (const [at, turn] of turns.entries()) {
    const calls = having(turns[at - 1], "functionCall").length;
    const results = having(turn, "functionResponse").length;
    refuseIf(results && !calls, "Please ensure that function response turn comes immediately after a function call turn.");
    // No document says whether text may stand beside the results, so the stricter reading holds.
    refuseIf(
      calls && (results !== calls || turn.parts.length !== calls),
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
    );
  }
}

/** Only the calls since the user last spoke are checked, and only the first of each response. */
function checkSignatures(turns) {
  const start = turns.findLastIndex((turn) => turn.role === "user" && !having(turn, "functionResponse").length);
  for (const turn of turns.slice(start + 1)) {
    const [first] = having(turn, "functionCall");
    if (!first) continue;
    refuseIf(!first.thoughtSignature, "Function call is missing a thought_signature in functionCall parts.");
    refuseIf(![sign(first.functionCall.name), UNCHECKED].includes(first.thoughtSignature), "Corrupted thought signature.");
  }
}

function checkThinking(model, { thinkingLevel: level, thinkingBudget: budget } = {}) {
  if (!level) return;
  const [, levels] = LEVELS.find(([models]) => models.test(model));
  refuseIf(budget !== undefined, "You can only set only one of thinking budget and thinking level.");
  refuseIf(!levels.includes(level.toUpperCase()), `Thinking level ${level} is not supported for this model.`);
}

export function gemini() {
  return (body) => {
    const { contents, generationConfig } = body.request ?? body;
    const turns = turnsOf(contents);
    checkPairs(turns);
    if (!/^gemini-[12]/.test(body.model)) checkSignatures(turns);
    checkThinking(body.model, generationConfig?.thinkingConfig);
    return { sign, isWrapped: "request" in body, keep() {} };
  };
}
