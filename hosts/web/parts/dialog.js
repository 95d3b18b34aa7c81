// Asks before a change.

/** @import { Content } from "../base/dom.js" */
import { messageOf } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { words } from "../words/index.js";
import { callout, hint, spacer, toolbar } from "./blocks.js";
import { button } from "./controls.js";

/**
 * Shows a modal form. If `submit` fails, the form stays open with the reason, so that nothing typed is lost.
 * @param {object} form
 * @param {string} form.title
 * @param {string} form.advice
 * @param {string} form.verb The label of the button that submits.
 * @param {Content} [form.fields]
 * @param {boolean} [form.isDestructive]
 * @param {() => Promise<unknown>} form.submit
 * @param {() => unknown} [form.done] Runs once the form has closed after a success.
 */
export function ask({ title, advice, verb, fields, isDestructive = false, submit, done }) {
  const problem = h("div", { class: "region" });
  const confirm = h("button", { class: isDestructive ? "primary danger" : "primary" }, verb);
  // Without fields, Cancel comes first and so has the focus: a stray Enter destroys nothing.
  const buttons = toolbar(
    spacer(),
    button(words.cancel, () => dialog.close()),
    confirm,
  );
  const form = h("form", { onsubmit }, h("h2", {}, title), hint(advice), fields, problem, buttons);
  const dialog = h("dialog", { "aria-label": title }, form);
  dialog.addEventListener("close", () => dialog.remove());

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    try {
      await submit();
      dialog.close();
      done?.();
    } catch (error) {
      fill(problem, callout(messageOf(error), "bad"));
      confirm.ariaDisabled = null;
    }
  }
  document.body.append(dialog);
  dialog.showModal();
}
