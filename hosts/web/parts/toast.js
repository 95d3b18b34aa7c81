// Passing messages in a corner.

/** @import { Content } from "../base/dom.js" */
import { h } from "../base/dom.js";
import { words } from "../words/index.js";

const SHOWN_MS = 8000;
const SHOWN_WITH_ACTION_MS = 20_000;
const MOST = 3;

export const toasts = h("div", { class: "toasts", role: "status" });

/**
 * An error stays until it is closed, and any toast while it is pointed at or has the focus.
 * @param {Content} content
 * @param {{ tone?: "good" | "warn" | "bad", action?: HTMLElement }} [options]
 */
export function toast(content, { tone = "good", action } = {}) {
  const close = h("button", { type: "button", class: "quiet", "aria-label": words.close }, "×");
  const element = h("div", { class: `toast ${tone}` }, h("div", {}, content), action, close);
  for (const control of [action, close]) control?.addEventListener("click", () => element.remove());
  const shownMs = action ? SHOWN_WITH_ACTION_MS : SHOWN_MS;
  const expire = () => setTimeout(() => (element.matches(":hover, :focus-within") ? expire() : element.remove()), shownMs);
  if (tone !== "bad") expire();
  toasts.append(element);
  if (toasts.childElementCount > MOST) toasts.firstElementChild?.remove();
}
