// A Linux build, run here or through an emulator.

import assert from "node:assert/strict";
import { sandbox } from "../../e2e/support/sandbox.mjs";
import { launcher } from "./programs.mjs";

/** A machine, as `wine.mjs` gives one, on which `words` run the command. */
export function linuxMachine(t, words) {
  const box = sandbox(t);
  const program = launcher(box, "bin/pawl", words);
  return { box, program, profile: box.home, project: box.work, separator: "/", write: box.write, faults: box.faults };
}

export async function assertServesOldGlibc(t, program) {
  const needs = await sandbox(t).succeed("readelf", ["--version-info", "--wide", program]);
  const versions = [...needs.matchAll(/Name: GLIBC_(\S+)/g)].map(([, version]) => version);
  assert.ok(versions.length > 0, needs);
  const isOld = (version) => Number(version.match(/^2\.(\d+)/)?.[1]) <= 17;
  assert.deepEqual(
    versions.filter((version) => !isOld(version)),
    [],
  );
}
