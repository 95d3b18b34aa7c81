// What pawl remembers.

import { placeIn, tabs } from "../../parts/tabs.js";
import { words } from "../../words/index.js";
import { experiencesPart } from "./experiences.js";
import { exportCard } from "./export.js";
import { factsPart } from "./facts.js";
import { importCard } from "./import.js";
import { preferencesPart } from "./preferences.js";

const transferPart = () => [exportCard(), importCard()];

const PARTS = { experiences: experiencesPart, preferences: preferencesPart, facts: factsPart, transfer: transferPart };

export function memoryView() {
  const part = placeIn(PARTS, 2);
  return [tabs(words.views.memory, "#/memory", words.memory.parts, part), PARTS[part]()];
}
