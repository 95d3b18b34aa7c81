// What the sessions so far show, and what the next one will be told.

import { spacer, toolbar } from "../../parts/blocks.js";
import { button } from "../../parts/controls.js";
import { askToShare } from "../../parts/share.js";
import { placeIn, tabs } from "../../parts/tabs.js";
import { words } from "../../words/index.js";
import { briefPart } from "./brief.js";
import { findingsPart } from "./findings.js";

const PARTS = { findings: findingsPart, brief: briefPart };

export function reportView() {
  const part = placeIn(PARTS, 2);
  const { control, content } = PARTS[part]();
  const share = button(words.share.open, () => askToShare());
  return [toolbar(tabs(words.views.report, "#/report", words.report.parts, part), spacer(), control, share), content];
}
