/**
 * Prints a Markdown table, with every column but the first aligned right.
 * @param {string[]} head
 * @param {(string | number)[][]} rows
 */
export function printTable(head, rows) {
  for (const cells of [head, head.map((_, column) => (column ? "--:" : "---")), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

/**
 * @param {number[]} values
 * @param {number} share From 0 to below 1.
 */
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
