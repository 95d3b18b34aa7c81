// The brief, as the next session of a harness would get it.

import { PawlError } from "../../binding/error.js";
import type { BriefText } from "../../binding/protocol.js";
import { goneFiles } from "../../machine/project.js";
import { type HarnessName, INSTRUCTION_FILES, instructionsOf } from "../../plugin/instructions.js";
import type { PageConsole } from "./console.js";
import { type Body, projectIn, rootOf } from "./folder.js";

const isKnown = (harness: unknown): harness is HarnessName => typeof harness === "string" && Object.hasOwn(INSTRUCTION_FILES, harness);

export function brief(page: PageConsole, { harness, ...body }: Body): BriefText {
  if (!isKnown(harness)) throw new PawlError("invalid", `\`harness\` must be one of ${Object.keys(INSTRUCTION_FILES).join(", ")}`);
  const project = projectIn(body);
  const folder = rootOf(page, project);
  const instructions = folder && instructionsOf(harness, folder);
  const ask = (gone: string[]) => page.query({ op: "brief", project, harness, instructions, gone }) as BriefText;
  const first = ask([]);
  const gone = folder ? goneFiles(folder, first.files) : [];
  return gone.length > 0 ? ask(gone) : first;
}
