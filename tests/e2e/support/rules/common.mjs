// What the rules of the APIs share.

/** A request that the vendor would not take. `fields` join the message in the body's `error`. */
export class Refusal extends Error {
  constructor(message, status = 400, fields = {}) {
    super(message);
    Object.assign(this, { status, fields });
  }
}

export function refuseIf(isWrong, ...refusal) {
  if (isWrong) throw new Refusal(...refusal);
}

export const isDeepSeek = (model) => /deepseek/i.test(model);

/** The calls of a reply that also reasoned. A script may leave reasoning out, and then none is owed. */
export const reasonedCalls = (blocks) =>
  blocks.some(({ kind }) => kind === "reasoning") ? blocks.filter(({ kind }) => kind === "call").map(({ id }) => id) : [];

const OPENAI_EFFORTS = [
  [/^gpt-5-pro/, ["high"]],
  [/^gpt-5\.4-pro/, ["medium", "high", "xhigh"]],
  [/^/, ["none", "minimal", "low", "medium", "high", "xhigh", "max"]],
];

export function checkOpenAiEffort(model, effort, param) {
  const [, efforts] = OPENAI_EFFORTS.find(([models]) => models.test(model));
  const supported = efforts.map((known) => `'${known}'`).join(", ");
  const message = `Unsupported value: '${effort}' is not supported with the '${model}' model. Supported values are: ${supported}.`;
  refuseIf(effort && !efforts.includes(effort), message, 400, { param, code: "unsupported_value" });
}
