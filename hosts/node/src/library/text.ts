// Writes the library's text files, keeping the form in which the user's editor saved them.

import { asText, readBytes, writeAtomically } from "../machine/files.js";

const BYTE_ORDER_MARK = "\ufeff";

const withLf = (text: string) => text.replaceAll("\r\n", "\n");

const withLineEndsOf = (old: string, text: string) => (old.includes("\r\n") ? withLf(text).replaceAll("\n", "\r\n") : text);

/** A file's text with its byte-order mark, or empty text if there is no file. */
function currentText(path: string): string {
  const bytes = readBytes(path) ?? Buffer.alloc(0);
  if (asText(bytes) === undefined) throw new Error(`${path} is not UTF-8 text, so it was left alone; save it as UTF-8`);
  return bytes.toString();
}

export function writeText(path: string, text: string, executable = false): void {
  // A job that is applied twice finds its own text, which may hold NUL.
  const old = readBytes(path)?.equals(Buffer.from(text)) ? "" : currentText(path);
  const mark = old.startsWith(BYTE_ORDER_MARK) && !text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  writeAtomically(path, mark + withLineEndsOf(old, text), executable);
}

export function appendText(path: string, addition: string): void {
  const old = currentText(path);
  if (!withLf(old).includes(withLf(addition))) writeAtomically(path, old + withLineEndsOf(old, addition));
}
