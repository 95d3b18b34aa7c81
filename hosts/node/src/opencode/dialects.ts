// The vendors' streaming APIs, as far as it takes to watch a response and to end it early.

import type { Channel } from "../binding/protocol.js";

/** The fields that are read, of an event in any of the APIs. */
export interface WireEvent {
  type?: string;
  delta?: string | { thinking?: string; text?: string; partial_json?: string };
  choices?: {
    finish_reason?: string | null;
    delta?: { reasoning_content?: string; reasoning?: string; content?: string; tool_calls?: { function?: { arguments?: string } }[] };
  }[];
  candidates?: { finishReason?: string; content?: { parts?: { text?: string; thought?: boolean }[] } }[];
}

export interface Dialect {
  /** What an event adds to each channel. Whatever is not a text is passed over. */
  deltas(event: WireEvent): [Channel, unknown][];
  /** Whether the model has finished with this event. */
  isLast(event: WireEvent): boolean;
  /** The frames that end a response as if the model had finished. */
  ending: string;
}

const frame = (event: object) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;

const CHAT: Dialect = {
  deltas({ choices }) {
    const { reasoning_content, reasoning, content, tool_calls } = choices?.[0]?.delta ?? {};
    const calls = (tool_calls ?? []).map((call): [Channel, unknown] => ["tool", call.function?.arguments]);
    return [["reasoning", reasoning_content || reasoning], ["text", content], ...calls];
  },
  isLast: ({ choices }) => Boolean(choices?.[0]?.finish_reason),
  ending: `${frame({ choices: [{ index: 0, delta: {}, finish_reason: "stop" }] })}data: [DONE]\n\n`,
};

const MESSAGES: Dialect = {
  deltas({ delta }) {
    const { thinking, text, partial_json } = typeof delta === "object" ? delta : {};
    return [
      ["reasoning", thinking],
      ["text", text],
      ["tool", partial_json],
    ];
  },
  isLast: ({ type }) => type === "message_delta",
  ending:
    frame({ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 0 } }) + frame({ type: "message_stop" }),
};

const RESPONSES_CHANNELS: Record<string, Channel> = {
  "response.reasoning_summary_text.delta": "reasoning",
  "response.reasoning_text.delta": "reasoning",
  "response.output_text.delta": "text",
  "response.function_call_arguments.delta": "tool",
  "response.custom_tool_call_input.delta": "tool",
};

const RESPONSES: Dialect = {
  deltas({ type = "", delta }) {
    const channel = RESPONSES_CHANNELS[type];
    return channel ? [[channel, delta]] : [];
  },
  isLast: ({ type }) => type === "response.completed" || type === "response.incomplete",
  ending: frame({ type: "response.completed", response: { usage: { input_tokens: 0, output_tokens: 0 } } }),
};

const GEMINI: Dialect = {
  deltas: ({ candidates }) => (candidates?.[0]?.content?.parts ?? []).map(({ text, thought }) => [thought ? "reasoning" : "text", text]),
  isLast: ({ candidates }) => Boolean(candidates?.[0]?.finishReason),
  ending: frame({ candidates: [{ content: { role: "model", parts: [] }, finishReason: "STOP" }] }),
};

/** By the end of a request's path. */
const DIALECTS = Object.entries({
  "/chat/completions": CHAT,
  "/messages": MESSAGES,
  ":streamRawPredict": MESSAGES,
  "/responses": RESPONSES,
  ":streamGenerateContent": GEMINI,
});

export function dialectAt(url: string): Dialect | undefined {
  const { pathname } = new URL(url);
  return DIALECTS.find(([ending]) => pathname.endsWith(ending))?.[1];
}
