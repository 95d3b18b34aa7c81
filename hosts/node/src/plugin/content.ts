/** A block of a message, as both harnesses shape it. */
export interface Block {
  type: string;
  text?: string;
}

/** The text of a message's blocks of one type. */
export function textOf(content: string | readonly Block[], type = "text"): string {
  if (typeof content === "string") return content;
  return content.flatMap((block) => (block.type === type ? [block.text] : [])).join("\n");
}
