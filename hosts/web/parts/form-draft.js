// What has been typed into a form and is not saved yet.

/** @import { Unfinished } from "../base/unfinished.js" */
import { unfinished } from "../base/unfinished.js";
import { words } from "../words/index.js";
import { callout } from "./blocks.js";
import { quoted } from "./overwrite.js";

/**
 * Notes each change to the form's fields, and puts back a draft that a closed panel left.
 * @param {HTMLFormElement} form
 * @param {string} key
 */
export function trackDraft(form, key) {
  /** @type {Unfinished<{ values: string[], began: string[] }>} */
  const draft = unfinished(`form/${key}`);
  const texts = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea")];
  const controls = [...texts, ...form.querySelectorAll("select")];
  const began = texts.map(({ value }) => value);
  const isDirty = () => texts.some(({ value }, index) => value !== began[index]);

  /** Gives the notices that say so, with each stored text that has changed meanwhile. */
  function restore() {
    const left = draft.get();
    if (!left) return [];
    for (const [index, control] of controls.entries()) control.value = left.values[index] ?? control.value;
    const newer = began.filter((text, index) => text !== left.began[index]);
    return [callout(newer.length > 0 ? words.saving.restoredOverNewer : words.saving.restored, "warn"), ...newer.map(quoted)];
  }

  form.addEventListener("input", () => (isDirty() ? draft.set({ values: controls.map(({ value }) => value), began }) : draft.clear()));
  return { isDirty, clear: draft.clear, notices: restore() };
}
