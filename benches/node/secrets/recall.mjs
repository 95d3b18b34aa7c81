import { printTable } from "../table.mjs";
import { expand, isCaught, KINDS, readForms } from "./forms.mjs";
import { SCANNERS } from "./scanners.mjs";

/**
 * `found` has an entry for each scanner. `required` says that one of them found the secret by more than its entropy.
 * @typedef {{ id: string, by: string, caught: boolean, found: boolean[], required: boolean }} Outcome
 */

const SEEDS = 5;

/**
 * @param {Outcome[]} outcomes
 * @param {(outcome: Outcome) => boolean} counts
 */
function share(outcomes, counts) {
  if (outcomes.length === 0) return "";
  return `${((100 * outcomes.filter(counts).length) / outcomes.length).toFixed(1)}%`;
}

/**
 * @param {import("./forms.mjs").Case} example
 * @param {import("./scanners.mjs").Find[]} finds
 */
function onSecretLines({ before, secret }, finds) {
  const [first, last] = [before, before + secret].map((text) => text.split("\n").length);
  return finds.filter((find) => find.firstLine <= last && find.lastLine >= first);
}

/**
 * @param {string} title
 * @param {Outcome[]} missed
 */
function printMisses(title, missed) {
  const ids = [...Map.groupBy(missed, ({ id }) => id)].map(([id, { length }]) => (length < SEEDS ? `${id} (${length} of ${SEEDS})` : id));
  console.log(`${title}: ${ids.join(", ") || "none"}.\n`);
}

/**
 * Prints how many of the forms' secrets each tool finds.
 * @param {import("./spans.mjs").Redact} redact
 * @param {string} formsFile
 * @param {boolean} listMisses
 */
export async function recall(redact, formsFile, listMisses) {
  const forms = readForms(formsFile);
  const cases = forms.flatMap((form) => Array.from({ length: SEEDS }, (_, seed) => expand(form, seed)));
  const reports = [];
  for (const { scan } of SCANNERS) reports.push(await scan(cases.map(({ text }) => text)));
  const outcomes = cases.map((example, index) => {
    const finds = reports.map((report) => onSecretLines(example, report[index]));
    return {
      id: example.form.id,
      by: example.form.by,
      caught: isCaught(example, redact(example.text)),
      found: finds.map(({ length }) => length > 0),
      required: finds.flat().some(({ byEntropy }) => !byEntropy),
    };
  });

  const rows = [...KINDS, "all"].map((kind) => {
    const ofKind = outcomes.filter(({ by }) => kind === "all" || by === kind);
    const required = ofKind.filter((outcome) => outcome.required);
    return [
      kind,
      ofKind.length,
      share(ofKind, ({ caught }) => caught),
      ...SCANNERS.map((_, scanner) => share(ofKind, ({ found }) => found[scanner])),
      required.length,
      share(required, ({ caught }) => caught),
    ];
  });
  console.log(`Recall on ${forms.length} forms, with ${SEEDS} seeds each.\n`);
  const names = SCANNERS.map(({ name }) => name);
  printTable(["Kind", "Secrets", "pawl", ...names, "Found by either, entropy aside", "pawl, of those"], rows);

  if (!listMisses) return;
  const missed = outcomes.filter(({ caught }) => !caught);
  const { required = [], others = [] } = Object.groupBy(missed, (outcome) => (outcome.required ? "required" : "others"));
  printMisses("Missed by pawl, and found by a scanner, entropy aside", required);
  printMisses("Other misses", others);
}
