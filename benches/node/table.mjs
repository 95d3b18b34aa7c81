/**
 * Prints a Markdown table, with every column but the first aligned right.
 * @param {string[]} head
 * @param {(string | number)[][]} rows
 */
export function printTable(head, rows) {
  for (const cells of [head, head.map((_, column) => (column ? "--:" : "---")), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}
