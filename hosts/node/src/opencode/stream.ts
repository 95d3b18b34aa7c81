// Watches a model's response on its way to opencode. A loop is ended as if the model had finished, since after an
// interrupt or an error `opencode run` would exit with 1, and version 1 would not wait for the retry.

import type { Cut, ResponseGuard } from "../plugin/response.js";
import type { Dialect } from "./dialects.js";

export interface Watcher {
  guard: ResponseGuard;
  /** Awaited before opencode sees the response end. It must not fail. */
  onCut(cut: Cut): Promise<void>;
}

/** Each with the blank line that ends it, so that together they are the stream as it came. */
async function* framesOf(reader: ReadableStreamDefaultReader<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const frames = (rest + decoder.decode(read.value, { stream: true })).split(/(?<=\n\r?\n)/);
    rest = /\n\r?\n$/.test(frames.at(-1) ?? "") ? "" : (frames.pop() ?? "");
    if (frames.length > 0) yield frames;
  }
  if (rest) yield [rest];
}

/** A frame that cannot be read, such as `[DONE]` or a comment, says nothing. */
function read(frame: string, dialect: Dialect) {
  try {
    const event = JSON.parse(frame.match(/(?<=^data:).*/gm)?.join("\n") ?? "");
    return { deltas: dialect.deltas(event), isLast: dialect.isLast(event) };
  } catch {
    return { deltas: [], isLast: false };
  }
}

/** On a cut, gives it with what the response still lacks to be whole. */
function inspect(frame: string, dialect: Dialect, guard: ResponseGuard): { cut: Cut; ending: string } | undefined {
  const { deltas, isLast } = read(frame, dialect);
  let cut: Cut | undefined;
  for (const [channel, delta] of deltas) if (delta && typeof delta === "string") cut ??= guard.feed(channel, delta);
  if (isLast) cut ??= guard.finish();
  return cut && { cut, ending: isLast ? "" : dialect.ending };
}

async function* watched(reader: ReadableStreamDefaultReader<Uint8Array>, dialect: Dialect, { guard, onCut }: Watcher) {
  for await (const frames of framesOf(reader)) {
    let passed = "";
    for (const frame of frames) {
      passed += frame;
      const found = inspect(frame, dialect, guard);
      if (!found) continue;
      await onCut(found.cut);
      // A model that has finished has only its last frames to send.
      if (!found.ending) continue;
      reader.cancel().catch(() => {});
      yield passed + found.ending;
      return;
    }
    yield passed;
  }
}

export function watchResponse(response: Response, dialect: Dialect, watcher: Watcher): Response {
  if (!response.ok || !response.body || !response.headers.get("content-type")?.includes("text/event-stream")) return response;
  const reader = response.body.getReader();
  const texts = watched(reader, dialect, watcher);
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await texts.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(body, response);
}
