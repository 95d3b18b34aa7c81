import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../..");

/** Installs oh-my-pi's detector if need be, and returns a `feed` for `measure` that runs it with its defaults. */
export async function loadPeer() {
  execFileSync(join(ROOT, "scripts/tools.sh"), ["oh-my-pi"], { stdio: ["ignore", 2, 2] });
  const source = readFileSync(join(ROOT, ".tools/oh-my-pi/package/src/utils/thinking-loop.ts"), "utf8");
  // The detector uses none of the file's imports.
  const script = stripTypeScriptTypes(source.replace(/^import .*$/gm, ""), { mode: "transform" });
  const { ThinkingLoopDetector } = await import(`data:text/javascript,${encodeURIComponent(script)}`);
  return (deltas) => {
    const detector = new ThinkingLoopDetector();
    for (let index = 0; index < deltas.length; index++) {
      if (detector.push(deltas[index])) return { fed: index + 1, alarm: true };
    }
    return { fed: deltas.length, alarm: detector.flush() !== null };
  };
}
