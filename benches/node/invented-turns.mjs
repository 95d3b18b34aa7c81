// Invented turns, for filling a store of any size.

import { writeFileSync } from "node:fs";

const words = (text) => text.split(" ");
const VERBS = words("Fix Add Refactor Test Document Remove Rename Migrate Validate Optimise");
const AREAS = words("cart checkout invoice search login profile shipping coupon report export upload billing catalog review webhook audit");
const THINGS = words("timeout rounding cache pagination encoding retry index permission locale sorting parser schema limit header queue");
const SYLLABLES = words("ba ce di fo gu ha ki lo mu ne pi ra so tu ve wa xi yo zu qe");

/** The same turns on every run. A few words are in many of them and most words in few, as in a real project. */
export function makeTurn(number) {
  const pick = (list, stride) => list[Math.floor(number / stride) % list.length];
  const name = [1, 20, 400, 8000].map((stride) => pick(SYLLABLES, stride)).join("");
  const [verb, area, thing] = [pick(VERBS, 1), pick(AREAS, 7), pick(THINGS, 11)];
  const file = `src/${area}/${name}.py`;
  const check = `pytest tests/test_${name}.py`;
  const error = `E   ModuleNotFoundError: No module named '${name}'\n1 error in 0.2s`;
  const steps = [
    { tool: "Read", input: JSON.stringify({ file_path: file }), ok: true, output: `class ${name}:\n    pass` },
    { tool: "Bash", input: check, ok: false, output: error },
    { tool: "Bash", input: `pip install ${name}`, ok: true, output: `Successfully installed ${name}-1.0` },
    {
      tool: "Edit",
      input: JSON.stringify({ file_path: file, old_string: "pass", new_string: `${thing}_${area} = 1` }),
      ok: true,
      output: "ok",
    },
    { tool: "Bash", input: check, ok: true, output: "4 passed in 0.2s" },
  ];
  const task = `${verb} the ${thing} of ${name} in the ${area} service`;
  return { id: `turn-${number}`, task, steps, final: `Set ${thing}_${area} in ${file}.`, end: "completed" };
}

export function writeTurns(path, count, workspace) {
  const lines = Array.from({ length: count }, (_, number) => JSON.stringify({ ...makeTurn(number), workspace }));
  writeFileSync(path, lines.join("\n"));
}
