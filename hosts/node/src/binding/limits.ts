// The WIT's limits on arguments. Texts are cut exactly as other hosts cut them, so that all store the same bytes.

import { TEXT_BYTES, TURN_BYTES } from "../generated/constants.js";

/** The most bytes in each text of a turn with so many steps. */
export const textLimit = (steps: number): number => Math.min(TEXT_BYTES, Math.floor(TURN_BYTES / (2 * steps + 2)));

const continuesCharacter = (byte = 0) => (byte & 0xc0) === 0x80;

/** Replaces lone surrogates, which UTF-8 cannot hold, and cuts the middle out of a text past `limit` bytes. */
export function cut(text: string, limit = TEXT_BYTES): string {
  if (Buffer.byteLength(text) <= limit) return text.toWellFormed();
  const bytes = Buffer.from(text);
  let headEnd = limit >> 1;
  let tailStart = bytes.length - headEnd;
  while (continuesCharacter(bytes[headEnd])) headEnd--;
  while (continuesCharacter(bytes[tailStart])) tailStart++;
  const head = bytes.toString("utf8", 0, headEnd);
  const tail = bytes.toString("utf8", tailStart);
  const lastBreak = head.lastIndexOf("\n");
  return `${lastBreak < 0 ? head : head.slice(0, lastBreak)}\n[...]\n${tail.slice(tail.indexOf("\n") + 1) || tail}`;
}

/** JSON for the component, with every text cut to `limit` bytes. */
export const toJson = (value: unknown, limit = Number.POSITIVE_INFINITY): string =>
  JSON.stringify(value, (_, field) => (typeof field === "string" ? cut(field, limit) : field));
