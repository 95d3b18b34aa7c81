// Saves the store's records as a file.

/** @import { ExportItemPage } from "../../base/protocol.js" */
import { chosenProject, query } from "../../base/api.js";
import { download, jsonLines } from "../../base/dom.js";
import { card, hint, toolbar } from "../../parts/blocks.js";
import { button } from "../../parts/controls.js";
import { REDACTED } from "../../parts/secrets.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";

const EXPORT_PAGE = 500;

async function exportAll() {
  const say = words.transfer;
  const request = { project: chosenProject(), limit: EXPORT_PAGE };
  const parts = [];
  let redacted = 0;
  /** @type {string | null} */
  let cursor = null;
  do {
    /** @type {ExportItemPage} */
    const page = await query("export", { ...request, cursor });
    parts.push(jsonLines(page.items));
    redacted += page.items.filter((item) => JSON.stringify(item).includes(REDACTED)).length;
    cursor = page.next;
  } while (cursor !== null);
  const name = `pawl-${new Date().toISOString().slice(0, 10)}.jsonl`;
  download(name, parts);
  toast([say.exported(name), redacted > 0 && hint(say.holdsRedacted(redacted))], { stays: redacted > 0 });
}

export function exportCard() {
  const say = words.transfer;
  return card(
    say.export,
    hint(say.exportAbout(chosenProject() !== null)),
    hint(say.exportLimits),
    toolbar(button(say.exportButton, exportAll)),
  );
}
