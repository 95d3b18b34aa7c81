// What pawl remembers.

import { placeIn, tabs } from "../../parts/tabs.js";
import { words } from "../../words/index.js";
import { experiencesPart } from "./experiences.js";
import { factsPart } from "./facts.js";
import { preferencesPart } from "./preferences.js";
import { transferPart } from "./transfer.js";

const PARTS = { experiences: experiencesPart, preferences: preferencesPart, facts: factsPart, transfer: transferPart };

export function memoryView() {
  const part = placeIn(PARTS, 2);
  return [tabs(words.views.memory, "#/memory", words.memory.parts, part), PARTS[part]()];
}
