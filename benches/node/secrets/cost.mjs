import { printTable } from "../table.mjs";

const BYTES = 250_000;
const GROWTH = 4;
const ROUNDS = 5;
/** A text that has taken this long is neither timed again nor made larger. */
const PATIENCE_MS = 1000;

const PLAIN = "The build failed because the cart's total was rounded twice, so I moved the rounding to checkout and ran the tests.\n";

/** @type {Record<string, { head?: string, unit: string }>} Each text is its `head`, then its `unit` over and over. */
const HOSTILE = {
  "Labels with no space": { unit: "password" },
  "Labels with `=`": { unit: "token=" },
  "Labels with `:` and a space": { unit: "secret: " },
  "Labels with values": { unit: "password=a1B2c3D4 " },
  "Labels with open quotes": { unit: 'api_key="a ' },
  "Labels with open brackets": { unit: "token=f(" },
  "Labels in one name": { unit: "key_secret_" },
  "Labels in prose": { unit: "the password is " },
  "Labels in Chinese": { unit: "密码是" },
  "Labels as flags": { unit: "--password " },
  "Labels as tags": { unit: "<password>" },
  "A label, then spaces": { head: "password", unit: " " },
  "A label, then backslashes": { head: 'password="', unit: "\\" },
  Headers: { unit: "Authorization: Bearer " },
  Cookies: { unit: "Cookie: a=b; " },
  "`sk-`": { unit: "sk-" },
  "Mixed prefixes": { unit: "ghp_AKIAxoxb-glpat-hf_SG." },
  "Prefixes with short values": { unit: "ghp_a1 sk-b2 AKIA3 " },
  "`eyJ`": { unit: "eyJ" },
  "`eyJ` with dots": { unit: "eyJa." },
  "Private keys with no end": { unit: "-----BEGIN PRIVATE KEY-----\n" },
  "`-----BEGIN `": { unit: "-----BEGIN " },
  "`://`": { unit: "://" },
  "Addresses with no `@`": { unit: "a://b:c" },
  "An address, then `@`": { head: "https://", unit: "a:b@" },
  "`curl `": { unit: "curl " },
  "`curl -u `": { unit: "curl -u " },
  "`mysql `": { unit: "mysql " },
  "Other commands": { unit: "docker login sshpass redis-cli " },
  Quotes: { unit: "\"'`" },
  "Escaped quotes": { unit: '\\"' },
  "`<private>` with no end": { unit: "<private>" },
  "`<private>` in pairs": { unit: "<private>a</private>" },
  "`</private>`": { unit: "</private>" },
  Markers: { unit: "token=[redacted]" },
  Separators: { unit: "=:" },
  "One word": { unit: "a1B" },
  "Digits and colons": { unit: "123456789:" },
  "Line breaks": { unit: "\n" },
};

/**
 * The best time of a few rounds, in milliseconds.
 * @param {import("./spans.mjs").Redact} redact
 * @param {{ head?: string, unit: string }} shape
 * @param {number} bytes
 */
function time(redact, { head = "", unit }, bytes) {
  const text = head + unit.repeat(Math.round(bytes / Buffer.byteLength(unit)));
  let best = Number.POSITIVE_INFINITY;
  let spent = 0;
  for (let round = 0; round < ROUNDS && spent < PATIENCE_MS; round++) {
    const start = performance.now();
    redact(text);
    const elapsed = performance.now() - start;
    best = Math.min(best, elapsed);
    spent += elapsed;
  }
  return best;
}

/**
 * Prints pawl's time on hostile texts, beside plain text and at a larger size.
 * @param {import("./spans.mjs").Redact} redact
 */
export function cost(redact) {
  // Lets the engine optimise the component before anything is timed.
  time(redact, { unit: PLAIN }, BYTES * GROWTH);
  const timings = Object.entries({ "Plain text": { unit: PLAIN }, ...HOSTILE }).map(([name, shape]) => {
    const small = time(redact, shape, BYTES);
    return { name, small, large: small < PATIENCE_MS ? time(redact, shape, BYTES * GROWTH) : undefined };
  });
  const rows = timings.map(({ name, small, large }) => [
    name,
    small.toFixed(1),
    `${(small / timings[0].small).toFixed(1)}×`,
    large ? `${(large / small).toFixed(1)}×` : "not run",
  ]);
  console.log(`Cost, the best of up to ${ROUNDS} rounds. Linear growth is ${GROWTH}×, and quadratic ${GROWTH ** 2}×.\n`);
  printTable([`${BYTES / 1000} KB of`, "ms", "To plain text", `Growth at ${GROWTH} times the size`], rows);
}
