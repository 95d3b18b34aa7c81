// Serves the page under `/pawl/` of DSH's web server, with the routes and statuses of `pawl ui`.

import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf, PawlError } from "../../binding/error.js";
import type { ConsoleRequest } from "../../binding/protocol.js";
import type { Context } from "../api.js";
import type { Conversations } from "../conversations.js";
import { brief } from "./brief.js";
import { PageConsole } from "./console.js";
import { rejection } from "./fence.js";
import { pageFile } from "./files.js";
import type { Body } from "./folder.js";
import { NoticeStream } from "./notices.js";
import { share } from "./share/index.js";

const BASE = "/pawl";
const BODY_BYTES = 8 << 20;

const HEADERS = {
  "content-security-policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** Any other kind is a fault of the store or the host. */
const STATUSES: Record<string, number> = {
  invalid: 400,
  "not-found": 400,
  changed: 400,
  "no-folder": 400,
  unauthorized: 401,
  forbidden: 403,
  "no-route": 404,
  "too-large": 413,
};

function send(response: ServerResponse, status: number, type: string, body: string | Buffer): void {
  response.writeHead(status, { ...HEADERS, "content-type": `${type}; charset=utf-8` }).end(body);
}

const sendJson = (response: ServerResponse, status: number, value: unknown) =>
  send(response, status, "application/json", JSON.stringify(value));

/** What is past the limit is read and dropped: a browser that is cut off while it sends never sees the status. */
async function readBody(request: IncomingMessage): Promise<Body> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > BODY_BYTES) throw new PawlError("too-large", `the request is larger than the limit of ${BODY_BYTES} bytes`);
  try {
    const body = JSON.parse(Buffer.concat(chunks).toString());
    if (body && typeof body === "object" && !Array.isArray(body)) return body;
  } catch {}
  throw new PawlError("invalid", "the request must be a JSON object");
}

async function readRequest(request: IncomingMessage): Promise<ConsoleRequest> {
  const { op, ...fields } = await readBody(request);
  if (typeof op !== "string") throw new PawlError("invalid", "the request must be a JSON object with an `op`");
  return { op, ...fields };
}

export function servePage(context: Context, conversations: Conversations): void {
  context.inject(["webServer", "connection"], (web) => {
    const { webServer, connection } = web;
    const pageConsole = new PageConsole(() => conversations.wakeJobs());
    const notices = new NoticeStream();

    async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
      const refused = rejection(request, connection);
      if (refused === 401) throw new PawlError("unauthorized", "open the address that DSH printed, with its token");
      if (refused) throw new PawlError("forbidden", "the request comes from another host or site");

      const path = new URL(request.url ?? "", "http://dsh").pathname.slice(BASE.length);
      switch (`${request.method} ${path}`) {
        case "POST /api/query":
          return sendJson(response, 200, pageConsole.query(await readRequest(request)));
        case "POST /api/command":
          return sendJson(response, 200, await pageConsole.command(await readRequest(request)));
        case "POST /api/brief":
          return sendJson(response, 200, brief(pageConsole, await readBody(request)));
        case "POST /api/share":
          return sendJson(response, 200, share(pageConsole, await readBody(request)));
        case "GET /api/notices":
          return notices.subscribe(response);
        case "GET ":
          // The page's addresses are relative to its folder.
          return void response.writeHead(308, { location: `${BASE}/` }).end();
      }
      const file = request.method === "GET" ? pageFile(path.slice(1) || "index.html") : undefined;
      if (!file) throw new PawlError("no-route", "there is no such route");
      send(response, 200, file.type, file.body);
    }

    const handler = (request: IncomingMessage, response: ServerResponse) =>
      answer(request, response).catch((error) => {
        const kind = error instanceof PawlError ? error.kind : "host";
        sendJson(response, STATUSES[kind] ?? 503, { kind, message: messageOf(error) });
      });

    web.effect(() => {
      const unregister = webServer.register({ kind: "prefix", path: BASE, handler });
      const forward = notices.send.bind(notices);
      conversations.on("notice", forward);
      return () => {
        conversations.off("notice", forward);
        unregister();
        notices.close();
        pageConsole.close();
      };
    });
  });
}
