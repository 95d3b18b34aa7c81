// Who may reach pawl's routes. DSH's web server checks nothing by itself.

import type { IncomingMessage } from "node:http";
import type { Connection } from "../api.js";

const LOOPBACK_NAME = /^(localhost|\[::1\]|127(\.\d+){3})$/;
const LOOPBACK_ADDRESS = /^(::1$|(::ffff:)?127\.)/;

/** Whether it comes from this machine, and not from another site's page, even under a name that now points here. */
function isLocal({ headers, socket }: IncomingMessage): boolean {
  const host = URL.parse(`http://${headers.host ?? ""}`);
  if (!host || !LOOPBACK_NAME.test(host.hostname) || !LOOPBACK_ADDRESS.test(socket.remoteAddress ?? "")) return false;
  return headers["sec-fetch-site"] !== "cross-site" && (headers.origin === undefined || URL.parse(headers.origin)?.host === host.host);
}

/** The status with which to refuse a request, if any. Where DSH has a login, pawl's routes are behind it. */
export function rejection(request: IncomingMessage, connection: Connection): 401 | 403 | undefined {
  if (connection.requestRejection) return connection.requestRejection(request);
  // A DSH with a login that pawl does not know how to ask must not be left open.
  if (connection.fetch) return 401;
  return isLocal(request) ? undefined : 403;
}
