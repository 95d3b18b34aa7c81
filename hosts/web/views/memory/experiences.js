// The experiences, newest first or as a search ranks them.

import { query } from "../../base/api.js";
import { withLabels } from "../../base/projects.js";
import { addButton } from "../../parts/add.js";
import { empty, toolbar } from "../../parts/blocks.js";
import { searchBox } from "../../parts/controls.js";
import { pagedRows, pageOf } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { experienceRow } from "./experience.js";

/** A search has no cursor: it gives its best matches at once. */
const MOST_MATCHES = 100;

export function experiencesPart() {
  const say = words.memory;
  let text = "";
  const list = pagedRows({
    async load(paging) {
      if (!text) return withLabels(query("memory.list", paging));
      return pageOf((await withLabels(query("memory.search", { text, limit: MOST_MATCHES }))).items, paging.cursor);
    },
    show: (experience) => experienceRow(experience, text),
    whenEmpty: () => empty(text ? say.noMatch : say.empty),
  });
  const search = searchBox(say.search, (typed) => {
    text = typed;
    list.restart();
  });
  return [toolbar(search, addButton("memory.add", say.addForm, list.restart)), list.element];
}
