/** The first line of every generated file, without its comment marks. */
export const notice = (source = "the protocol crate") => `Generated from ${source} by \`./x generate\`. Do not edit.`;

/** `skills.list` and `turn-end` become `SkillsList` and `TurnEnd`. */
export const pascalCase = (name: string): string => name.replace(/(?:^|[^a-z\d]+)([a-z\d])/gi, (_, letter) => letter.toUpperCase());

/** Breaks a text into lines of at most `width` characters, unless a word is longer. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(" ")) {
    if (line && line.length + 1 + word.length > width) {
      lines.push(line);
      line = word;
    } else {
      line = line ? `${line} ${word}` : word;
    }
  }
  return [...lines, line];
}
