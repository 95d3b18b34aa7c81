// The build for x86-64 Linux, on old systems and small ones.

import { test } from "node:test";
import { assertReplaysNative, assertRunsDemo } from "./support/checks.mjs";
import { assertServesOldGlibc, linuxMachine } from "./support/linux.mjs";
import { crossBuilt } from "./support/programs.mjs";

const program = crossBuilt("x86_64-unknown-linux-gnu");
const BASELINE = ["qemu-x86_64", "-cpu", "qemu64", program];

test("it needs nothing newer than glibc 2.17", (t) => assertServesOldGlibc(t, program));

test("the demo runs", (t) => assertRunsDemo(linuxMachine(t, [program])));

test("the demo runs on a processor without SSSE3", (t) => assertRunsDemo(linuxMachine(t, BASELINE)));

test("the demo runs in 2 GiB of address space", (t) =>
  assertRunsDemo(linuxMachine(t, ["sh", "-c", 'ulimit -v 2097152 && exec "$0" "$@"', program])));

test("a processor without SSSE3 computes the same bytes", (t) => assertReplaysNative(linuxMachine(t, BASELINE)));
