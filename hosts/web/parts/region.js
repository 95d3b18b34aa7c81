// A part of the page that loads its own content, and can load it again without losing the reader's place.

/** @import { News } from "../base/api.js" */
/** @import { Content } from "../base/dom.js" */
import { events } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { messageOf } from "../base/errors.js";
import { words } from "../words/index.js";
import { callout } from "./blocks.js";
import { button } from "./controls.js";

/** @typedef {{ element: HTMLElement, refresh: () => Promise<void>, loaded: Promise<void> }} Region */

/**
 * The `data-key`s from `root` down to `element`.
 * @param {Element} root
 * @param {Element | null} element
 * @returns {string[]}
 */
function keysTo(root, element) {
  if (!element || element === root) return [];
  const key = element.getAttribute("data-key");
  return [...keysTo(root, element.parentElement), ...(key ? [key] : [])];
}

/**
 * Notes the focus and which rows are open, and returns what puts them back in new content.
 * @param {HTMLElement} root
 */
export function keepPlace(root) {
  const wasOpen = new Map([...root.querySelectorAll("details")].map((row) => [row.dataset.key, row.open]));
  const focusKeys = root.contains(document.activeElement) && keysTo(root, document.activeElement);
  return () => {
    for (const row of root.querySelectorAll("details")) row.open = wasOpen.get(row.dataset.key) ?? row.open;
    if (!focusKeys) return;
    const nearest = focusKeys.reduce(
      (parent, key) => parent.querySelector(`[data-key="${CSS.escape(key)}"]:not(:disabled)`) ?? parent,
      root,
    );
    const target = nearest instanceof HTMLDetailsElement ? nearest.querySelector("summary") : nearest;
    target?.focus({ preventScroll: true });
  };
}

/**
 * Listens for as long as `element` is on the page.
 * @param {Element} element
 * @param {News} type
 * @param {() => unknown} action
 */
export function follow(element, type, action) {
  const listener = () => (element.isConnected ? action() : events.removeEventListener(type, listener));
  events.addEventListener(type, listener);
}

/**
 * @param {() => Promise<Content>} load
 * @param {News[]} [follows] The events on which it loads again, for as long as it is on the page.
 * @returns {Region}
 */
export function region(load, follows = []) {
  const element = h("div", { class: "region", tabindex: -1 });
  let latest = 0;
  async function refresh() {
    const mine = ++latest;
    element.ariaBusy = "true";
    const content = await load().catch((error) => callout(messageOf(error), "bad", button(words.retry, refresh)));
    // A slow answer must not replace that of a later request.
    if (mine !== latest) return;
    const restorePlace = keepPlace(element);
    fill(element, content);
    restorePlace();
    element.ariaBusy = null;
  }
  for (const type of follows) follow(element, type, refresh);
  return { element, refresh, loaded: refresh() };
}
