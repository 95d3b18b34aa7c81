// Invented work for the page to show. It runs through the real component, with its dates moved back.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeRepository } from "./git.mjs";
import { importPacked } from "./package.mjs";
import { jsonLines, ROOT } from "./sandbox.mjs";

const DAY_MS = 86_400_000;
const HOUR_MS = 3_600_000;
const DAYS = 30;

/** Sessions on each day of a fortnight. */
const RHYTHM = [2, 3, 1, 4, 2, 0, 0, 3, 2, 4, 1, 3, 0, 1];
const AGENTS = [
  { harness: "claude-code", model: "large-model" },
  { harness: "dsh", model: "flash-model" },
  { harness: "codex", model: "coder-model" },
];

const fixture = (path) => jsonLines(readFileSync(join(ROOT, "fixtures", path), "utf8"));

export const skillText = (name, description, ...steps) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n# Steps\n\n${steps.map((step, at) => `${at + 1}. ${step}\n`).join("")}`;

const SKILLS = {
  "candidates/regenerate-prices": [
    "Use when checkout tests cannot find the generated prices module.",
    "Run `pnpm codegen`.",
    "Run `pnpm test checkout`.",
  ],
  "candidates/run-migration": [
    "Use when a change to a model needs a database migration.",
    "Run `alembic revision --autogenerate`.",
    "Read the new file, and remove what does not belong.",
    "Run `alembic upgrade head`.",
  ],
  "skills/run-migrations": [
    "Use when a change to a model needs a database migration.",
    "Run `alembic revision --autogenerate`.",
    "Run `alembic upgrade +1`.",
  ],
  "skills/preview-deploy": ["Use to put a branch on the staging site.", "Run `./deploy preview`."],
  "archived/legacy-build": ["Use to build the old storefront.", "Run `make legacy`."],
};

const LIBRARY_RECORDS = [
  { name: "regenerate-prices", turns: ["claude-code:checkout-rounding", "dsh:checkout-rounding"], recurring: 2 },
  { name: "run-migrations", uses: 12, successes: 11, failures: 1 },
  { name: "preview-deploy", uses: 4, successes: 1, failures: 3, failReasons: ["deploy: the branch has no upstream"] },
];

/** Fills a sandbox's store and library. */
export async function seedMonth(box) {
  const { Pawl } = await importPacked();
  const pawl = new Pawl({ store: join(box.pawlHome, "store.sqlite"), record: "" });
  const turns = fixture("turns/shop.jsonl");
  const loops = fixture("streams/reports.jsonl").filter(({ label }) => label === "loop");
  const now = Date.now();
  const project = { name: "shop" };
  pawl.command({ op: "settings.set", values: { holdout: 0.2, "skills.enabled": false } }, now);

  function session(number, at) {
    // Every fifth task is new. The others have come up before.
    const newest = Math.floor(number / 5) % turns.length;
    const { task, steps, final, end } = turns[number % 5 === 0 ? newest : (7 * number) % (newest + 1)];
    const caller = { ...AGENTS[number % AGENTS.length], session: `session-${number}`, project, jobs: true };
    const report = (event) => pawl.handle({ ...caller, ...event }, at++);
    const turn = `${caller.harness}:${number}`;
    report({ type: "start" });
    report({ type: "prompt", turn, text: task });
    for (const attempt of [[0], [], [], [0, 2], [], [0], []][number % 7]) {
      const { channel, text } = loops[(number + attempt) % loops.length];
      const watch = pawl.watch();
      const verdict = watch.feed(channel, text) ?? watch.flush();
      watch.close();
      if (verdict) report({ type: "cut", verdict, attempt });
    }
    for (const step of steps) report({ type: "tool-result", ...step });
    report({ type: "turn-end", turn, answer: final, end });
    report({ type: "end" });
    const job = pawl.nextJob({ model: true, harness: caller.harness }, at + HOUR_MS / 2);
    if (job) pawl.completeJob({ id: job.id, text: JSON.stringify({ whatWorked: final, reusableLesson: final }) }, at + HOUR_MS / 2);
  }

  let count = 0;
  for (let daysAgo = DAYS - 1; daysAgo >= 0; daysAgo--) {
    for (let hoursAgo = RHYTHM[daysAgo % RHYTHM.length]; hoursAgo > 0; hoursAgo--) {
      session(count++, now - daysAgo * DAY_MS - hoursAgo * HOUR_MS);
    }
  }

  const records = LIBRARY_RECORDS.map((record) => ({ type: "skill-record", at: now - 3 * DAY_MS, lastUsed: now - DAY_MS, ...record }));
  const inferred = { type: "preference", id: "0123456789ab", text: "Keep commits small", active: false, source: "overheard", at: now };
  for (const request of [
    { op: "settings.set", values: { "skills.enabled": null } },
    { op: "import", items: [...records, inferred] },
    { op: "facts.set", project, predicate: "test-command", object: "pnpm test" },
    { op: "preferences.add", project, text: "Use pnpm, never npm" },
    { op: "memory.add", project: { name: "handbook" }, text: "Build the handbook with `mkdocs build --strict` before publishing." },
  ]) {
    pawl.command(request, now - 2 * DAY_MS);
  }
  pawl.close();
  for (const [folder, parts] of Object.entries(SKILLS)) {
    box.write(join(box.pawlHome, "library", folder, "SKILL.md"), skillText(folder.split("/")[1], ...parts));
  }
}

/** Items for `pawl import`: `count` turns in each arm of the holdout, where those given experience have three failed calls fewer. */
export function holdoutTurns(count) {
  return Array.from({ length: 2 * count }, (_, index) => {
    const [pair, isGiven] = [index >> 1, index % 2 === 0];
    const outcome = { calls: 20, failed: (pair % 4) + (isGiven ? 0 : 3), steps: 5 + (pair % 9), corrected: pair % 5 === 0 };
    const key = index.toString(16).padStart(16, "0");
    return { type: "turn", key, id: `trial:${index}`, at: Date.now(), outcome, help: { arm: isGiven ? "given" : "withheld" } };
  });
}

/** A `call` fails `tries` times with its `error`. Then it works after a `step`, or another works `instead`. */
const PITFALLS = {
  codegen: { error: "Error: Cannot find module './generated/prices'", call: "pnpm test", step: "pnpm codegen", tries: 4 },
  redis: {
    error: "redis.exceptions.ConnectionError: Error 111 connecting to localhost:6379. Connection refused.",
    call: "uv run pytest api/tests/test_inventory.py",
    step: "docker compose up -d redis",
    tries: 2,
  },
  flag: { error: "error: unknown option '--all-packages'", call: "pnpm lint --all-packages", instead: "pnpm lint --recursive", tries: 1 },
};
export const ERRORS = Object.fromEntries(Object.entries(PITFALLS).map(([name, { error }]) => [name, error]));

export const ASKED = { preference: "Use British spelling in the comments.", skill: "Write the release notes for this week" };

/** Oldest first: a task, the file that it edits, and the pitfalls that it meets. */
const HISTORY = [
  ["Checkout total is off by one cent with a discount", "src/checkout/total.ts", "codegen"],
  ["Stock goes negative during a flash sale", "api/inventory.py", "redis", "flag"],
  ["Show the shipping cost before payment", "src/checkout/total.ts", "codegen", "flag"],
  ["Reserve stock while a cart is open", "api/inventory.py", "redis"],
  ["Store an optional gift message on orders", "api/models/order.py"],
  ["Accept two discount codes on one order", "src/checkout/total.ts"],
  ["Record who cancelled an order", "api/models/order.py"],
  ["Release reserved stock after an hour", "api/inventory.py", "redis"],
  ["Round the tax on each invoice line", "src/checkout/total.ts"],
  ["Add a CSV export of orders", "api/export.py"],
];

/** The calls by which a session meets a pitfall and gets past it. */
function stepsInto({ error, call, step, instead, tries }) {
  const failures = Array(tries).fill({ tool: "bash", input: call, ok: false, output: error });
  return [...failures, ...(instead ? [instead] : [step, call]).map((input) => ({ tool: "bash", input, ok: true, output: "Done." }))];
}

/** Three weeks of live sessions in a repository named `shop`, whose report has every part. Returns its folder. */
export async function seedHistory(box) {
  const folder = join(box.work, "shop");
  for (const [, file] of HISTORY) box.write(join(folder, file), "");
  await makeRepository(box, folder);
  const { Pawl } = await importPacked();
  const pawl = new Pawl({ store: join(box.pawlHome, "store.sqlite"), record: "" });
  const [loop] = fixture("streams/reports.jsonl").filter(({ label }) => label === "loop");
  const passing = (input) => ({ tool: "bash", input, ok: true, output: "Done." });
  const edit = (path) => ({ tool: "edit", input: JSON.stringify({ path, old: "a", new: "b" }), ok: true, output: `Edited ${path}` });

  for (const [number, [task, file, ...met]] of HISTORY.entries()) {
    let at = Date.now() - 2 * (HISTORY.length - 1 - number) * DAY_MS - 3 * HOUR_MS;
    const caller = {
      ...AGENTS[number % AGENTS.length],
      session: `history-${number}`,
      project: { folder, repository: join(folder, ".git") },
    };
    const report = (event) => pawl.handle({ ...caller, ...event }, at++);
    function work(name, text, steps, answer, verdict) {
      const turn = `${caller.harness}:history-${number}-${name}`;
      report({ type: "prompt", turn, text });
      if (verdict) report({ type: "cut", verdict, attempt: 0 });
      for (const step of steps) report({ type: "tool-result", ...step });
      report({ type: "turn-end", turn, answer, end: "completed" });
    }
    const watch = pawl.watch();
    const verdict = number % 4 === 1 && (watch.feed(loop.channel, loop.text) ?? watch.flush());
    watch.close();

    report({ type: "start" });
    const checks = ["pnpm codegen", "pnpm test", "pnpm lint --recursive", "pnpm build"].map(passing);
    const answer =
      number === HISTORY.length - 1 ? "The CSV export works. Still to do: the PDF export." : "That is done, and the tests pass.";
    const text = number % 2 === 0 ? `${task}. ${ASKED.preference}` : task;
    work("task", text, [...met.flatMap((name) => stepsInto(PITFALLS[name])), edit(file), ...checks], answer, verdict);
    if (number % 3 === 1) {
      const steps = [passing("git log --oneline --since=1.week"), edit("CHANGELOG.md"), passing("git commit -am 'Add release notes'")];
      work("notes", ASKED.skill, steps, "The notes are in CHANGELOG.md.");
    }
    report({ type: "end" });
  }
  pawl.close();
  return folder;
}
