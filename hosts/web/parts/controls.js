// Buttons and fields.

/** @import { Attributes } from "../base/dom.js" */
import { h, withCode } from "../base/dom.js";
import { Cancelled, messageOf } from "../base/errors.js";
import { toast } from "./toast.js";

const TYPING_PAUSE_MS = 250;

/**
 * A button that ignores clicks while its action runs, and reports the action's failure.
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function button(label, action, attributes = {}) {
  const element = h("button", { type: "button", "data-key": label, onclick: run, ...attributes }, label);
  async function run() {
    // Not `disabled`, which would drop the focus.
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      toast(withCode(messageOf(error)), { tone: error instanceof Cancelled ? "warn" : "bad" });
    } finally {
      element.ariaDisabled = null;
    }
  }
  return element;
}

/**
 * @param {string[][]} options Pairs of a value and its label.
 * @param {string} chosen
 */
export const optionsOf = (options, chosen) => options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));

/**
 * @param {string} label
 * @param {string[][]} options As for `optionsOf`.
 * @param {string} chosen
 * @param {(value: string) => unknown} onChange
 */
export function select(label, options, chosen, onChange) {
  const element = h("select", { "aria-label": label, "data-key": label }, optionsOf(options, chosen));
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/**
 * Searches once the typing pauses.
 * @param {string} label
 * @param {(text: string) => unknown} onSearch
 */
export function searchBox(label, onSearch) {
  const element = h("input", { type: "search", placeholder: label, "aria-label": label });
  let timer = 0;
  element.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(element.value.trim()), TYPING_PAUSE_MS);
  });
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/**
 * A `keydown` listener that takes Escape from the browser, which may close every open dialog at once.
 * @param {() => unknown} action
 * @returns {(event: Event) => void}
 */
export const onEscape = (action) => (event) => {
  if (!(event instanceof KeyboardEvent) || event.key !== "Escape" || event.isComposing) return;
  event.preventDefault();
  action();
};
