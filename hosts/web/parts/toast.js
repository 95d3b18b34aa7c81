// Messages in a corner.

/** @import { Content } from "../base/dom.js" */
import { h } from "../base/dom.js";
import { words } from "../words/index.js";

const SHOWN_MS = 8000;
const SHOWN_WITH_ACTION_MS = 20_000;
const MOST_PASSING = 3;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * A toast passes, though not while it is pointed at or has the focus. One that `stays`, as an error does, has to be closed.
 * @param {Content} content
 * @param {{ tone?: "good" | "warn" | "bad", action?: HTMLElement, stays?: boolean, canClose?: boolean }} [options]
 */
export function toast(content, { tone = "good", action, stays = tone === "bad", canClose = true } = {}) {
  const close = h("button", { type: "button", class: "quiet", "aria-label": words.close }, "×");
  const element = h("div", { class: `toast ${tone}`, "data-passing": !stays }, h("div", {}, content), action, canClose && close);
  for (const control of [action, close]) control?.addEventListener("click", () => element.remove());
  const shownMs = action ? SHOWN_WITH_ACTION_MS : SHOWN_MS;
  const expire = () => setTimeout(() => (element.matches(":hover, :focus-within") ? expire() : element.remove()), shownMs);
  if (!stays) expire();
  toasts.append(element);
  const passing = toasts.querySelectorAll("[data-passing]");
  if (passing.length > MOST_PASSING) passing[0]?.remove();
  return element;
}
