// A result that holds a new image or a new address is progress, and one that holds the same is a loop.

import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32, deflateSync } from "node:zlib";
import { call, text } from "./support/model.mjs";
import { setUp } from "./support/package.mjs";
import { built, sandbox } from "./support/sandbox.mjs";
import { assertAnswered, TASK } from "./support/scenes.mjs";

const ROUNDS = 12;

/** A PNG of one pixel. All have the same size, so that no caption tells them apart. */
function picture(shade) {
  function chunk(type, data) {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  }
  const header = Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 2, 0, 0, 0]);
  const pixels = deflateSync(Buffer.from([0, shade * 20, 0, 0]), { level: 0 });
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", header),
    chunk("IDAT", pixels),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

const said = (words) => ({ type: "text", text: words });

/** Each gives the calls of one round, as `[tool, input, response]`. */
const WORK = {
  "a debugger's address": (at) => [
    ["mcp__gdb__command", { cmd: "stepi" }, [said(`0x${(0x401130 + 4 * at).toString(16).padStart(16, "0")} in decode ()`)]],
  ],
  "a screenshot with a caption": (at) => {
    const image = { type: "image", source: { type: "base64", media_type: "image/png", data: picture(at).toString("base64") } };
    return [
      ["mcp__browser__press", { key: "PageDown" }, [said("ok")]],
      ["mcp__browser__screenshot", {}, [said("Took a screenshot."), image]],
    ];
  },
};

/** All that Claude Code's hooks answer to these rounds. */
async function answersTo(box, rounds) {
  function hook(event, fields) {
    const input = JSON.stringify({ hook_event_name: event, session_id: "one", cwd: box.work, ...fields });
    return box.succeed(built("pawl"), ["hook", "claude-code"], { input });
  }
  let answers = await hook("UserPromptSubmit", { prompt: TASK });
  for (const [index, [tool, input, response]] of rounds.flat().entries()) {
    const fields = { tool_name: tool, tool_input: input, tool_use_id: `call-${index}` };
    answers += await hook("PreToolUse", fields);
    answers += await hook("PostToolUse", { ...fields, tool_response: response });
  }
  return answers;
}

for (const [what, round] of Object.entries(WORK)) {
  test(`${what} that changes draws no reminder and no denial`, async (t) => {
    const rounds = Array.from({ length: ROUNDS }, (_, at) => round(at));
    assert.equal(await answersTo(sandbox(t), rounds), "");
  });

  test(`${what} that stays the same is a loop`, async (t) => {
    assert.match(await answersTo(sandbox(t), Array(ROUNDS).fill(round(0))), /"deny"/);
  });
}

const LOOKS = { pi: call("read", { path: "screen.png" }), dsh: call("read_image", { file_path: "screen.png" }) };

for (const [name, look] of Object.entries(LOOKS)) {
  for (const changes of [true, false]) {
    test(`in ${name}, an image that ${changes ? "changes is progress" : "stays the same is a loop"}`, async (t) => {
      const { box, model, agent, journal } = await setUp(t, name);
      model.answerWith((_, index) => {
        box.write("screen.png", picture(changes ? index : 0));
        return [index < ROUNDS ? look : text("Seen.")];
      });
      assertAnswered(await agent.ask(TASK), "Seen.");
      assert.deepEqual(
        (await journal()).map(({ action, rule }) => [action, rule]),
        changes ? [] : [["denied", "repeated-call"]],
      );
    });
  }
}
