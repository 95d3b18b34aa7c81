import { createHash } from "node:crypto";

/** A block of a message, as both harnesses shape it. */
export interface Block {
  type: string;
  text?: string;
  /** An image, in pi. */
  data?: string;
  /** An image, in DSH. Its id is a hash of its bytes. */
  attachment?: { attachmentId: string };
}

/** The text of a message's blocks of one type. */
export function textOf(content: string | readonly Block[], type = "text"): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === type ? [block.text] : [])).join("\n");
}

/** In letters, since digits or hexadecimal would be taken for an id, and ignored. */
function nameOf(data: string): string {
  const hash = createHash("sha256").update(data).digest();
  return String.fromCharCode(...hash.subarray(0, 8).map((byte) => "k".charCodeAt(0) + (byte % 16)));
}

/** A tool's result as text, with a line for each image. The line differs as the image does, so that the guard sees what is new. */
export function outputOf(content: string | readonly Block[]): string {
  if (typeof content === "string") return content;
  const images = content.flatMap(({ type, data, attachment }) => {
    const image = data ?? attachment?.attachmentId;
    return typeof image === "string" ? [`[${type} ${nameOf(image)}]`] : [];
  });
  return [textOf(content), ...images].filter(Boolean).join("\n");
}
