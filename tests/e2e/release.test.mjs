// What the released npm package and wheel offered, today's still offer. `fixtures/README.md` describes the captures.

import assert from "node:assert/strict";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { unpack } from "./support/package.mjs";
import { installWheel } from "./support/python.mjs";
import { ROOT, sandbox } from "./support/sandbox.mjs";

const released = (name) => join(ROOT, "fixtures/releases/65cae79", name);
const releasedJson = (name) => JSON.parse(readFileSync(released(name), "utf8"));

function assertIncludesAll(today = [], earlier = [], what) {
  const lost = earlier.filter((item) => !today.includes(item));
  assert.deepEqual(lost, [], `${what} has lost ${lost}`);
}

/** `length` counts the parameters before the first with a default. Optional ones are left to the type checker. */
function assertNodeValue(value, description, what) {
  if (description.kind === "value") return assert.deepEqual(value, description.value, what);
  assert.equal(typeof value, "function", what);
  assert.ok(value.length <= description.arity, `${what} needs more arguments than it did`);
  if (description.extends) assert.ok(value.prototype instanceof globalThis[description.extends], what);
  for (const [name, member] of Object.entries(description.members ?? {})) {
    const key = name === "Symbol.dispose" ? Symbol.dispose : name;
    assert.ok(key in value.prototype, `${what}.${name} is gone`);
    if (member.kind === "function") assertNodeValue(value.prototype[key], member, `${what}.${name}`);
  }
}

test("the npm package has every released entry, value and member", async (t) => {
  const box = sandbox(t);
  unpack(join(box.work, "node_modules/pawl"));
  const { resolve } = createRequire(join(box.work, "user.js"));
  for (const [entry, { values = {} }] of Object.entries(releasedJson("node-exports.json"))) {
    const file = resolve(`pawl${entry.slice(1)}`);
    assert.ok(existsSync(file), entry);
    for (const [name, description] of Object.entries(values)) {
      assertNodeValue((await import(pathToFileURL(file)))[name], description, name);
    }
  }
});

test("a program written against the released types still type-checks", async (t) => {
  const box = sandbox(t);
  const program = readFileSync(released("program.mts"), "utf8");
  const { types, values } = releasedJson("node-exports.json")["."];
  assertIncludesAll(program.match(/\w+/g), [...types, ...Object.keys(values)], "the program");

  unpack(join(box.work, "node_modules/pawl"));
  copyFileSync(released("program.mts"), join(box.work, "program.mts"));
  const compilerOptions = {
    target: "es2024",
    module: "nodenext",
    lib: ["es2024", "esnext.disposable", "dom"],
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
    strict: true,
    noEmit: true,
  };
  box.write("tsconfig.json", JSON.stringify({ compilerOptions, files: ["program.mts"] }));
  await box.succeed(join(ROOT, "node_modules/.bin/tsc"), ["--project", "."]);
});

const isVariadic = ({ kind }) => kind.startsWith("var_");
const isPositional = ({ kind }) => kind.startsWith("positional_");

/** Every call that the released signature took is still taken, and means the same. */
function assertParameters(today, earlier, what) {
  for (const [place, parameter] of earlier.entries()) {
    const { name, kind } = parameter;
    const kept = today.find((other) => (isVariadic(parameter) ? other.kind === kind : other.name === name));
    assert.ok(kept, `${what} has lost the parameter ${name}`);
    assert.ok([kind, "positional_or_keyword"].includes(kept.kind), `${what} takes ${name} in another way`);
    if (isPositional(parameter)) assert.equal(today.indexOf(kept), place, `${what} has moved ${name}`);
    if ("default" in parameter) assert.equal(kept.default, parameter.default, `${what} has another default for ${name}`);
  }
  const required = today.filter((parameter) => !isVariadic(parameter) && !("default" in parameter));
  for (const { name } of required) {
    const isKnown = earlier.some((parameter) => parameter.name === name);
    assert.ok(isKnown, `${what} now needs ${name}`);
  }
}

function assertPythonValue(today, earlier, what) {
  assert.equal(today?.kind, earlier.kind, `${what} is no longer a ${earlier.kind}`);
  for (const list of ["values", "bases", "fields"]) assertIncludesAll(today[list], earlier[list], what);
  if (earlier.parameters) assertParameters(today.parameters, earlier.parameters, what);
  for (const [name, member] of Object.entries(earlier.members ?? {})) assertPythonValue(today.members[name], member, `${what}.${name}`);
}

test("the wheel has every released export, with a compatible signature", async (t) => {
  const earlier = releasedJson("python-exports.json");
  const driver = join(import.meta.dirname, "support/drivers/exports.py");
  const today = JSON.parse(await sandbox(t).succeed(installWheel(), [driver, ...earlier.all]));
  assertIncludesAll(today.all, earlier.all, "__all__");
  for (const name of earlier.all) assertPythonValue(today.exports[name], earlier.exports[name], name);
});
