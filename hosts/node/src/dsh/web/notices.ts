import type { ServerResponse } from "node:http";
import type { Notice } from "../conversations.js";

const RECONNECT_MS = 5000;

/** Keeps a proxy from closing a quiet stream. */
const HEARTBEAT_MS = 25_000;

/** Sends each notice to the open pages, as server-sent events. A page that was closed misses them. */
export class NoticeStream {
  readonly #pages = new Set<ServerResponse>();
  readonly #heartbeat = setInterval(() => this.#write(":\n\n"), HEARTBEAT_MS).unref();

  subscribe(response: ServerResponse): void {
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store, no-transform" });
    response.write(`retry: ${RECONNECT_MS}\n\n`);
    this.#pages.add(response);
    response.on("close", () => this.#pages.delete(response));
  }

  send(notice: Notice): void {
    this.#write(`data: ${JSON.stringify(notice)}\n\n`);
  }

  close(): void {
    clearInterval(this.#heartbeat);
    for (const page of this.#pages) page.end();
    this.#pages.clear();
  }

  #write(frame: string): void {
    for (const page of this.#pages) page.write(frame);
  }
}
