// Asks before a change.

/** @import { Content } from "../base/dom.js" */
/** @import { Waiting } from "./waiting.js" */
import { fill, h, withCode } from "../base/dom.js";
import { Cancelled, isServerLost, messageOf } from "../base/errors.js";
import { words } from "../words/index.js";
import { callout, hint, spacer, toolbar } from "./blocks.js";
import { button, onEscape } from "./controls.js";
import { trackDraft } from "./form-draft.js";
import { question } from "./question.js";
import { toast } from "./toast.js";

/**
 * Shows a modal form. If `submit` fails, the form stays open with the reason, so that nothing typed is lost.
 * @param {object} form
 * @param {string} form.title
 * @param {string} form.advice
 * @param {string} form.verb The label of the button that submits.
 * @param {Content} [form.fields]
 * @param {string} [form.draftKey] Tells the text in `fields` from that of any other form. A form with text needs it.
 * @param {boolean} [form.isDestructive]
 * @param {(waiting: Waiting) => Promise<unknown>} form.submit It gives `waiting` to its command, so that Cancel stops that.
 * @param {() => unknown} [form.done] Runs once the form has closed after a success.
 */
export function ask({ title, advice, verb, fields, draftKey, isDestructive = false, submit, done }) {
  const notices = h("div", { class: "region", "aria-live": "polite" });
  const confirm = h("button", { class: isDestructive ? "primary danger" : "primary" }, verb);
  // Without fields, Cancel comes first and so has the focus: a stray Enter destroys nothing.
  const buttons = toolbar(spacer(), button(words.cancel, cancel), confirm);
  const form = h("form", { onsubmit }, h("h2", {}, title), hint(advice), fields, notices, buttons);
  const dialog = h("dialog", { "aria-label": title, onkeydown: onEscape(leave), onclose: onClosedByBrowser }, form);
  const draft = draftKey === undefined ? undefined : trackDraft(form, draftKey);
  /** @type {AbortController | undefined} */
  let saving;

  function close() {
    saving?.abort();
    draft?.clear();
    dialog.close();
    dialog.remove();
  }

  /** While typed text is being saved, the first Cancel only stops that. */
  function cancel() {
    if (saving && !saving.signal.aborted && draft?.isDirty()) saving.abort();
    else close();
  }

  async function leave() {
    if (!draft?.isDirty()) close();
    else if (saving) saving.abort();
    else if (await question(words.saving.discard)) close();
  }

  /** A browser also closes a dialog by other means than a key, such as a phone's back gesture. */
  function onClosedByBrowser() {
    if (!dialog.isConnected) return;
    dialog.showModal();
    leave();
  }

  /** @param {unknown} error */
  function report(error) {
    const isCancelled = error instanceof Cancelled;
    const isStranded = draft?.isDirty() && isServerLost(error);
    if (dialog.isConnected)
      fill(notices, callout(messageOf(error), isCancelled ? "warn" : "bad"), isStranded && hint(words.saving.copyFirst));
    else if (!isCancelled) toast(withCode(messageOf(error)), { tone: "bad" });
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (saving) return;
    saving = new AbortController();
    confirm.ariaDisabled = "true";
    fill(notices);
    const thaw = freeze(form);
    try {
      await submit({ signal: saving.signal, announce: () => notices.appendChild(callout(words.saving.waiting, "warn")) });
      close();
      done?.();
    } catch (error) {
      report(error);
    } finally {
      saving = undefined;
      confirm.ariaDisabled = null;
      thaw();
    }
  }

  fill(notices, draft?.notices);
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * Stops the fields from changing, since what was typed during a save would be lost with the form. Returns what frees them.
 * @param {HTMLFormElement} form
 */
function freeze(form) {
  const texts = [...form.querySelectorAll("input"), ...form.querySelectorAll("textarea")].filter(({ readOnly }) => !readOnly);
  /** @param {boolean} isFrozen */
  function set(isFrozen) {
    for (const text of texts) text.readOnly = isFrozen;
    for (const select of form.querySelectorAll("select")) select.disabled = isFrozen;
  }
  set(true);
  return () => set(false);
}
