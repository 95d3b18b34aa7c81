// Export, and import after a preview.

/** @import { Content } from "../../base/dom.js" */
/** @import { Outcome } from "./import-run.js" */
import { messageOf, query } from "../../base/api.js";
import { project } from "../../base/choices.js";
import { download, fill, h, jsonLines, withCode } from "../../base/dom.js";
import { number } from "../../base/format.js";
import { callout, card, definitions, hint, toolbar } from "../../parts/blocks.js";
import { button } from "../../parts/controls.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";
import { readItems } from "./import-file.js";
import { runImport } from "./import-run.js";

const EXPORT_PAGE = 500;
const REFUSALS_SHOWN = 50;

/** Read once for a long job, so that choosing another project meanwhile does not change it. */
const chosenProject = () => (project.get() ? { name: project.get() } : null);

async function exportAll() {
  const request = { project: chosenProject(), limit: EXPORT_PAGE };
  const parts = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    /** @type {import("../../base/protocol.js").ExportItemPage} */
    const page = await query("export", { ...request, cursor });
    parts.push(jsonLines(page.items));
    cursor = page.next;
  } while (cursor !== null);
  const name = `pawl-${new Date().toISOString().slice(0, 10)}.jsonl`;
  download(name, parts);
  toast(words.transfer.exported(name));
}

/**
 * @param {string} title
 * @param {Outcome} outcome
 */
function report(title, { imported, skipped, refused, journalDropped }) {
  const say = words.transfer;
  const lines = refused.slice(0, REFUSALS_SHOWN).map(({ place, reason }) => h("li", {}, h("b", {}, place), " ", withCode(reason)));
  return [
    h("h3", {}, title),
    definitions("facts large", [
      [say.fresh, number(imported)],
      [say.skipped, number(skipped)],
      [say.refused, number(refused.length)],
    ]),
    lines.length > 0 && h("ul", { class: "refusals" }, lines),
    refused.length > lines.length && hint(say.more(refused.length - lines.length)),
    journalDropped > 0 && callout(say.journalFull(journalDropped), "warn"),
  ];
}

function importCard() {
  const say = words.transfer;
  const stage = h("div", { class: "region", tabindex: -1, "aria-live": "polite" });
  const input = h("input", { type: "file", hidden: true, onchange: preview });
  const choose = button(say.choose, () => input.click());

  /**
   * Shows a bar while `work` runs, and then what it returns.
   * @param {(progress: HTMLProgressElement) => Promise<Content>} work
   * @param {(message: string) => string} explain
   */
  async function show(work, explain) {
    const progress = h("progress", { "aria-label": say.working });
    fill(stage, progress);
    stage.focus();
    choose.disabled = true;
    fill(stage, await work(progress).catch((error) => callout(explain(messageOf(error)), "bad")));
    choose.disabled = false;
  }

  function preview() {
    const file = input.files?.[0];
    if (!file) return;
    // So that the same file, once mended, can be chosen again.
    input.value = "";
    const scope = chosenProject();
    /** @param {HTMLProgressElement} progress */
    const work = async (progress) => {
      const contents = await readItems(file);
      const outcome = await runImport("preview", contents, scope, progress);
      const apply = () => show(async (bar) => report(say.done(file.name), await runImport("import", contents, scope, bar)), say.stopped);
      const cancel = () => {
        fill(stage);
        choose.focus();
      };
      const confirm = button(say.confirm(outcome.imported), apply, { class: "primary", disabled: outcome.imported === 0 });
      return [report(say.preview(file.name), outcome), toolbar(confirm, button(words.cancel, cancel))];
    };
    show(work, (message) => `${file.name}: ${message}`);
  }

  return card(say.import, hint(say.importAbout(project.get() !== "")), toolbar(choose, input), stage);
}

export function transferPart() {
  const say = words.transfer;
  return [card(say.export, hint(say.exportAbout(project.get() !== "")), toolbar(button(say.exportButton, exportAll))), importCard()];
}
