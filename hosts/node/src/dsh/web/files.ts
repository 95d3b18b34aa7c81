// The page's files, which the package carries in `web/`.

import { readFileSync } from "node:fs";
import { extname } from "node:path";
import { ifPresent } from "../../machine/files.js";

const FOLDER = new URL("../../../web/", import.meta.url);

/** No part can be `..`. */
const PLAIN_PATH = /^([\w-]+\/)*[\w-]+\.\w+$/;

const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export function pageFile(path: string): { type: string; body: Buffer } | undefined {
  const type = TYPES[extname(path)];
  const body = type && PLAIN_PATH.test(path) ? ifPresent(() => readFileSync(new URL(path, FOLDER))) : undefined;
  return type && body ? { type, body } : undefined;
}
