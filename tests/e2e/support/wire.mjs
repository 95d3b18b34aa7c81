// The four streaming APIs. Each takes a function that sends one frame, and returns the parts of a response.
// A block is `{ kind: "reasoning" | "text" | "call", id, name? }` or `{ kind: "verbatim", value }`; `whole` is all the text that it
// held. `finish` returns what a server would store.

const INPUT_TOKENS = 100;
const OUTPUT_TOKENS = 20;

function messages(send, { id, model, sign }) {
  const content = [];
  const event = (type, fields) => send({ type, ...fields }, type);
  const opening = (block) =>
    ({
      reasoning: { type: "thinking", thinking: "" },
      text: { type: "text", text: "" },
      call: { type: "tool_use", id: block.id, name: block.name, input: {} },
      verbatim: block.value,
    })[block.kind];
  const piece = (block, text) =>
    ({
      reasoning: { type: "thinking_delta", thinking: text },
      text: { type: "text_delta", text },
      call: { type: "input_json_delta", partial_json: text },
    })[block.kind];
  return {
    start() {
      const usage = { input_tokens: INPUT_TOKENS, output_tokens: 0 };
      event("message_start", { message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage } });
    },
    open: (block, index) => event("content_block_start", { index, content_block: opening(block) }),
    delta: (block, index, text) => event("content_block_delta", { index, delta: piece(block, text) }),
    close(block, index, whole) {
      const signature = block.kind === "reasoning" && sign(whole, content);
      if (signature) event("content_block_delta", { index, delta: { type: "signature_delta", signature } });
      content.push({ ...opening(block), ...{ reasoning: { thinking: whole, signature }, text: { text: whole } }[block.kind] });
      event("content_block_stop", { index });
    },
    finish(hasCalls) {
      const delta = { stop_reason: hasCalls ? "tool_use" : "end_turn", stop_sequence: null };
      event("message_delta", { delta, usage: { output_tokens: OUTPUT_TOKENS } });
      event("message_stop");
      return { id: `msg_${id}`, content };
    },
  };
}

function chat(send, { id, model }) {
  const envelope = { id: `chatcmpl-${id}`, object: "chat.completion.chunk", created: 1, model };
  const chunk = (delta, reason = null) => send({ ...envelope, choices: [{ index: 0, delta, finish_reason: reason }] });
  let callIndex = -1;
  return {
    start: () => chunk({ role: "assistant" }),
    open(block) {
      if (block.kind !== "call") return;
      chunk({ tool_calls: [{ index: ++callIndex, id: block.id, type: "function", function: { name: block.name, arguments: "" } }] });
    },
    delta(block, _index, text) {
      if (block.kind === "call") chunk({ tool_calls: [{ index: callIndex, function: { arguments: text } }] });
      else chunk(block.kind === "text" ? { content: text } : { reasoning_content: text });
    },
    close() {},
    finish(hasCalls) {
      chunk({}, hasCalls ? "tool_calls" : "stop");
      const usage = { prompt_tokens: INPUT_TOKENS, completion_tokens: OUTPUT_TOKENS, total_tokens: INPUT_TOKENS + OUTPUT_TOKENS };
      send({ ...envelope, choices: [], usage });
      send("[DONE]");
    },
  };
}

function responses(send, { id, model, encrypted }) {
  let sequence = 0;
  const event = (name, fields) => send({ type: `response.${name}`, sequence_number: sequence++, ...fields }, `response.${name}`);
  const response = { id: `resp_${id}`, object: "response", created_at: 1, model };
  const output = [];
  const itemId = (block) => `${{ reasoning: "rs", text: "msg", call: "fc" }[block.kind]}_${block.id}`;
  const textPart = (text) => ({ type: "output_text", text, annotations: [] });
  const summaryPart = (text) => ({ type: "summary_text", text });
  function item(block, whole) {
    if (block.kind === "verbatim") return block.value;
    const done = whole !== undefined;
    const common = { id: itemId(block), status: done ? "completed" : "in_progress" };
    if (block.kind === "text") return { ...common, type: "message", role: "assistant", content: done ? [textPart(whole)] : [] };
    if (block.kind === "reasoning") {
      return { id: common.id, type: "reasoning", summary: done ? [summaryPart(whole)] : [], encrypted_content: done ? encrypted : null };
    }
    const call = { ...common, call_id: block.id, name: block.name, namespace: block.namespace };
    return block.custom
      ? { ...call, type: "custom_tool_call", input: whole ?? "" }
      : { ...call, type: "function_call", arguments: whole ?? "" };
  }
  const at = (block, index) => ({ item_id: itemId(block), output_index: index });
  return {
    start: () => event("created", { response: { ...response, status: "in_progress", output: [] } }),
    open(block, index) {
      event("output_item.added", { output_index: index, item: item(block) });
      if (block.kind === "text") event("content_part.added", { ...at(block, index), content_index: 0, part: textPart("") });
      if (block.kind === "reasoning")
        event("reasoning_summary_part.added", { ...at(block, index), summary_index: 0, part: summaryPart("") });
    },
    delta(block, index, delta) {
      const fields = { ...at(block, index), delta };
      if (block.kind === "text") event("output_text.delta", { ...fields, content_index: 0 });
      else if (block.kind === "reasoning") event("reasoning_summary_text.delta", { ...fields, summary_index: 0 });
      else event(block.custom ? "custom_tool_call_input.delta" : "function_call_arguments.delta", fields);
    },
    close(block, index, whole) {
      output.push(item(block, whole));
      event("output_item.done", { output_index: index, item: output.at(-1) });
    },
    finish() {
      const usage = { input_tokens: INPUT_TOKENS, output_tokens: OUTPUT_TOKENS, total_tokens: INPUT_TOKENS + OUTPUT_TOKENS };
      event("completed", { response: { ...response, status: "completed", output, usage } });
      return { ...response, output };
    },
  };
}

/** A call comes whole, and the first of a response is signed. */
function gemini(send, { id, model, sign, isWrapped }) {
  let hasCall = false;
  function chunk(part, ending, fields) {
    const candidates = [{ content: { role: "model", parts: [part] }, ...ending, index: 0 }];
    const response = { candidates, ...fields, modelVersion: model, responseId: `resp_${id}` };
    send(isWrapped ? { response } : response);
  }
  return {
    start() {},
    open() {},
    delta(block, _index, text) {
      if (block.kind !== "call") chunk(block.kind === "text" ? { text } : { text, thought: true });
    },
    close({ kind, name, value }, _index, whole) {
      if (kind === "verbatim") chunk(value);
      if (kind !== "call") return;
      chunk({ functionCall: { name, args: JSON.parse(whole) }, thoughtSignature: hasCall ? undefined : sign(name) });
      hasCall = true;
    },
    finish() {
      const usageMetadata = {
        promptTokenCount: INPUT_TOKENS,
        candidatesTokenCount: OUTPUT_TOKENS,
        totalTokenCount: INPUT_TOKENS + OUTPUT_TOKENS,
      };
      chunk({ text: "" }, { finishReason: "STOP" }, { usageMetadata });
    },
  };
}

/** By the end of the request's path. */
export const APIS = { "/messages": messages, "/chat/completions": chat, "/responses": responses, ":streamGenerateContent": gemini };
