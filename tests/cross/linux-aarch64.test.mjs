// The build for ARM Linux, on an emulated processor that has nothing beyond ARMv8.0.

import { test } from "node:test";
import { assertReplaysNative, assertRunsDemo } from "./support/checks.mjs";
import { assertServesOldGlibc, linuxMachine } from "./support/linux.mjs";
import { crossBuilt } from "./support/programs.mjs";
import { assertWarnsThirdSession, POSIX } from "./support/sessions.mjs";

const program = crossBuilt("aarch64-unknown-linux-gnu");
const arm = (t) => linuxMachine(t, ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a53", program]);

test("it needs nothing newer than glibc 2.17", (t) => assertServesOldGlibc(t, program));

test("the demo runs", (t) => assertRunsDemo(arm(t)));

test("hooks learn a pitfall, and warn of it", (t) => assertWarnsThirdSession(arm(t), "claude-code", POSIX));

test("it computes the same bytes as this machine", (t) => assertReplaysNative(arm(t)));
