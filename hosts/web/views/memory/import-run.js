// Sends a file's items to the component in batches, to preview or to import them.

/** @import { Imported } from "../../base/protocol.js" */
/** @import { Contents, Found, Refusal } from "./import-file.js" */
import { words } from "../../words/index.js";

/** An import holds the store's lock, which hooks wait for only briefly. A preview takes none. */
const BATCH_ITEMS = { import: 25, preview: 500 };

/** A request may have 8 MiB. */
const BATCH_BYTES = 7 << 20;

/** @typedef {{ imported: number, skipped: number, journalDropped: number, refused: Refusal[], changes: string[] }} Outcome */

/**
 * @param {Found[]} found
 * @param {number} most
 */
function* batches(found, most) {
  /** @type {Found[]} */
  let batch = [];
  let bytes = 0;
  for (const entry of found) {
    if (batch.length === most || bytes + entry.bytes > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(entry);
    bytes += entry.bytes;
  }
  if (batch.length > 0) yield batch;
}

/**
 * @param {"import" | "preview"} mode
 * @param {Contents} contents
 * @param {(items: unknown[]) => Promise<Imported>} send
 * @param {HTMLProgressElement} progress
 */
export async function runImport(mode, { found, refused }, send, progress) {
  const fitting = found.filter(({ bytes }) => bytes <= BATCH_BYTES);
  const tooLarge = found.filter(({ bytes }) => bytes > BATCH_BYTES).map((entry) => ({ ...entry, reason: words.transfer.itemTooLarge }));
  /** @type {Outcome} */
  const outcome = { imported: 0, skipped: 0, journalDropped: 0, refused: [...refused, ...tooLarge], changes: [] };
  Object.assign(progress, { max: fitting.length || 1, value: 0 });
  for (const batch of batches(fitting, BATCH_ITEMS[mode])) {
    const answer = await send(batch.map(({ item }) => item));
    outcome.imported += answer.imported;
    outcome.skipped += answer.skipped;
    outcome.journalDropped += answer.journalDropped;
    outcome.changes.push(...answer.changes);
    outcome.refused.push(...answer.refused.map(({ index, reason }) => ({ .../** @type {Found} */ (batch[index]), reason })));
    progress.value += batch.length;
  }
  outcome.refused.sort((a, b) => a.order - b.order);
  return outcome;
}
