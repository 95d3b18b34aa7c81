// An npm registry on loopback that serves the given tarballs, to try what only an install by name does.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

export const manifestOf = (tarball) => JSON.parse(execFileSync("tar", ["-xzOf", tarball, "package/package.json"]));

/** Returns its URL. It stops with the test `t`. */
export async function startRegistry(t, tarballs) {
  const routes = new Map();
  const server = createServer(({ url }, response) => response.writeHead(routes.has(url) ? 200 : 404).end(routes.get(url) ?? "{}"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  for (const tarball of tarballs) {
    const manifest = manifestOf(tarball);
    const { name, version } = manifest;
    const versions = { [version]: { ...manifest, dist: { tarball: `${url}/${name}.tgz` } } };
    routes.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
    routes.set(`/${name}.tgz`, readFileSync(tarball));
  }
  return url;
}
