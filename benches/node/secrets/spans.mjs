/** @typedef {(text: string) => string} Redact */
/** @typedef {{ start: number, end: number }} Span In UTF-16 units, without `end`. */

export const MARKER = "[redacted]";

/**
 * The one span that holds every difference.
 * @param {string} text
 * @param {string} redacted
 * @returns {Span}
 */
function changedSpan(text, redacted) {
  const shorter = Math.min(text.length, redacted.length);
  let head = 0;
  while (head < shorter && text[head] === redacted[head]) head++;
  let tail = 0;
  while (head + tail < shorter && text.at(-1 - tail) === redacted.at(-1 - tail)) tail++;
  return { start: head, end: text.length - tail };
}

/**
 * The spans of `text` that markers replaced. Markers that it already had are left out.
 * A text that was changed in another way has one span.
 * @param {string} text
 * @param {string} redacted
 * @returns {Span[]}
 */
export function redactedSpans(text, redacted) {
  if (text === redacted) return [];
  const [first, ...kept] = redacted.split(MARKER);
  if (kept.length === 0 || !text.startsWith(first) || !text.endsWith(kept.at(-1))) return [changedSpan(text, redacted)];
  const spans = [];
  let start = first.length;
  for (const [index, piece] of kept.entries()) {
    const earliest = start + (text.startsWith(MARKER, start) ? MARKER.length : 1);
    const end = index === kept.length - 1 ? text.length - piece.length : text.indexOf(piece, earliest);
    if (end < start) return [changedSpan(text, redacted)];
    if (text.slice(start, end) !== MARKER) spans.push({ start, end });
    start = end + piece.length;
  }
  return spans;
}
