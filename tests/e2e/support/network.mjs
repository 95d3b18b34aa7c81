// A company's network on loopback: its proxies and its certificate authority.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, request as httpRequest } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";

/** A name that only these proxies resolve. They reach no other. */
export const INSIDE = "model.invalid";

export const inside = (url) => url.replace("127.0.0.1", INSIDE);

async function listen(t, server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${server.address().port}`;
}

function tunnel(client, port, greeting) {
  const server = connect(port, "127.0.0.1", () => {
    client.write(greeting);
    client.pipe(server).pipe(client);
  });
  server.on("error", () => client.destroy());
  client.on("close", () => server.destroy());
}

/** An HTTP proxy in front of one model. Returns `{ url, asked }`, where `asked` lists each `host:port` that it was asked for. */
export async function startCompanyProxy(t, model) {
  const { host, port } = new URL(inside(model.url));
  const asked = [];
  const server = createHttpServer((request, response) => {
    const url = new URL(request.url);
    asked.push(url.host);
    if (url.host !== host) return response.writeHead(403).end();
    const { method, headers } = request;
    const onward = httpRequest({ host: "127.0.0.1", port, path: url.pathname + url.search, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward).on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
  });
  server.on("connect", (request, socket) => {
    asked.push(request.url);
    if (request.url === host) tunnel(socket, port, "HTTP/1.1 200 OK\r\n\r\n");
    else socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  return { url: `http://${await listen(t, server)}`, asked };
}

/** A SOCKS 5 proxy in front of one model, which it also reaches by address. Returns `{ address, asked }`. */
export async function startSocksProxy(t, model) {
  const [VERSION, IPV4] = [5, 1];
  const asked = [];
  const server = createServer((socket) => {
    socket.once("data", () => {
      socket.write(Buffer.of(VERSION, 0));
      socket.once("data", (request) => {
        const host = request[3] === IPV4 ? request.subarray(4, -2).join(".") : String(request.subarray(5, -2));
        const port = request.readUInt16BE(request.length - 2);
        asked.push(`${host}:${port}`);
        const isModel = [model.url, inside(model.url)].some((url) => new URL(url).host === asked.at(-1));
        if (isModel) tunnel(socket, port, Buffer.of(VERSION, 0, 0, IPV4, 0, 0, 0, 0, 0, 0));
        else socket.destroy();
      });
    });
  });
  return { address: await listen(t, server), asked };
}

/** Returns the files `{ cert, key }` of an `authority` and a `client`, and the options `tls` of a server that it vouches for. */
export async function makeCertificates(box) {
  async function issue(name, extensions, issuer) {
    const [cert, key] = ["pem", "key"].map((ending) => join(box.root, `${name}.${ending}`));
    await box.succeed("openssl", [
      ..."req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2".split(" "),
      ...["-subj", `/CN=${name}`, "-out", cert, "-keyout", key],
      ...extensions.flatMap((extension) => ["-addext", extension]),
      ...(issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : []),
    ]);
    return { cert, key };
  }
  const authority = await issue("authority", ["basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"]);
  const server = await issue("server", [`subjectAltName=DNS:${INSIDE},IP:127.0.0.1`, "extendedKeyUsage=serverAuth"], authority);
  const client = await issue("client", ["extendedKeyUsage=clientAuth"], authority);
  return { authority, client, tls: { cert: readFileSync(server.cert), key: readFileSync(server.key), ca: readFileSync(authority.cert) } };
}
