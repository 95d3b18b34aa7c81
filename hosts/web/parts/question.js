// A question that interrupts an action, above any open form.

/** @import { Content } from "../base/dom.js" */
import { h } from "../base/dom.js";
import { words } from "../words/index.js";
import { hint, spacer, toolbar } from "./blocks.js";
import { button, onEscape } from "./controls.js";

/**
 * Gives the name of the chosen answer, or nothing for Go back and Escape.
 * @template {string} Name
 * @param {{ title: string, advice: string, answers: Record<Name, string> }} question The answers are labels by name.
 * @param {Content} [details]
 * @returns {Promise<Name | undefined>}
 */
export function question({ title, advice, answers }, details) {
  const names = /** @type {Name[]} */ (Object.keys(answers));
  const buttons = toolbar(
    // It has the focus, so that a stray Enter decides nothing.
    button(words.goBack, () => dialog.close(), { autofocus: true }),
    spacer(),
    names.map((name) => button(answers[name], () => dialog.close(name))),
  );
  const body = h("div", { class: "region" }, h("h2", {}, title), hint(advice), details, buttons);
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { role: "alertdialog", "aria-label": title, onkeydown: onEscape(() => dialog.close()) }, body);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(names.find((name) => name === dialog.returnValue));
    });
  });
}
