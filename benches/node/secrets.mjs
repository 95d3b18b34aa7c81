// Redaction beside secretlint and detect-secrets: recall on invented secrets, false redactions on real histories, and cost.
//
//   node benches/node/secrets.mjs [CORPUS] [--forms FILE] [--misses] [--samples FILE] [--only recall|histories|cost]

import { join, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import { importPacked } from "../../tests/e2e/support/package.mjs";
import { ROOT } from "../../tests/e2e/support/sandbox.mjs";
import { cost } from "./secrets/cost.mjs";
import { falseRedactions } from "./secrets/histories.mjs";
import { recall } from "./secrets/recall.mjs";

const PARTS = ["recall", "histories", "cost"];
const USAGE = `usage: secrets.mjs [CORPUS] [--forms FILE] [--misses] [--samples FILE] [--only ${PARTS.join("|")}]`;

/**
 * @param {string} problem
 * @returns {never}
 */
function refuse(problem) {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        forms: { type: "string", default: join(ROOT, "fixtures/secrets/forms.jsonl") },
        misses: { type: "boolean", default: false },
        samples: { type: "string" },
        only: { type: "string", multiple: true, default: PARTS },
      },
    });
  } catch (error) {
    return refuse(error.message);
  }
}

const { values: flags, positionals } = readArguments();
const [corpus = join(ROOT, "../shared/corpus")] = positionals;
if (!flags.only.every((part) => PARTS.includes(part))) refuse("--only names an unknown part.");
if (flags.samples && resolve(flags.samples).startsWith(resolve(ROOT) + sep)) {
  refuse("Samples quote the corpus: write them outside the repository.");
}

const { MemoryStore, Pawl } = await importPacked();
const pawl = new Pawl({ store: new MemoryStore() });

/** @type {import("./secrets/spans.mjs").Redact} */
const redact = (text) => pawl.query({ op: "redact", text }).text;

if (flags.only.includes("recall")) await recall(redact, flags.forms, flags.misses);
if (flags.only.includes("histories")) await falseRedactions(redact, corpus, flags.samples);
if (flags.only.includes("cost")) cost(redact);
