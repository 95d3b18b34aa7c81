// Lists, a page at a time.

/** @import { Content } from "../base/dom.js" */
import { h } from "../base/dom.js";
import { words } from "../words/index.js";
import { spacer, toolbar } from "./blocks.js";
import { button } from "./controls.js";
import { region } from "./region.js";

export const PAGE_SIZE = 25;

/**
 * @param {Content} title
 * @param {Content[]} lines
 */
export const rowText = (title, ...lines) => h("span", { class: "row-text" }, h("span", { class: "row-title" }, title), ...lines);

/**
 * @param {string} key
 * @param {Content} text
 * @param {Content[]} actions
 */
export const row = (key, text, ...actions) => h("div", { class: "row line", "data-key": key, tabindex: -1 }, text, toolbar(...actions));

/**
 * A row whose body is loaded when it is first opened.
 * @param {string} key
 * @param {Content} summary
 * @param {() => Promise<Content>} loadBody
 */
export function foldingRow(key, summary, loadBody, open = false) {
  const element = h("details", { class: "row", "data-key": key, open }, h("summary", { class: "line" }, summary));
  element.addEventListener("toggle", () => {
    if (element.open && element.childElementCount === 1) element.append(region(loadBody).element);
  });
  return element;
}

/** @param {HTMLElement[]} items */
export const rows = (items) => h("div", { class: "rows" }, items);

/**
 * Pages a list that the console gives whole.
 * @template Item
 * @param {Item[]} all
 * @param {string | undefined} cursor
 */
export function pageOf(all, cursor) {
  const start = Number(cursor ?? 0);
  const end = start + PAGE_SIZE;
  return { items: all.slice(start, end), next: end < all.length ? String(end) : null, total: all.length };
}

/**
 * Holds one page of rows, however long the list is, and loads it again after each command. `restart` goes back to the first.
 * @template Item
 * @param {object} list
 * @param {(paging: { cursor: string | undefined, limit: number }) => Promise<{ items: Item[], next: string | null, total?: number }>} list.load
 * @param {(item: Item, index: number) => HTMLElement} list.show
 * @param {() => Content} list.whenEmpty
 * @param {Parameters<typeof region>[1]} [list.follows]
 * @param {(item: Item) => boolean} [list.startAt] The list begins at the page that has such an item, if one does.
 */
export function pagedRows({ load, show, whenEmpty, follows = ["change"], startAt }) {
  /** @type {string[]} The cursors that led to this page. */
  let trail = [];

  /** @param {(item: Item) => boolean} isWanted */
  async function seek(isWanted) {
    /** @type {string[]} */
    const cursors = [];
    for (;;) {
      const { items, next } = await load({ cursor: cursors.at(-1), limit: PAGE_SIZE });
      if (items.some(isWanted)) trail = cursors;
      if (trail === cursors || next === null) return;
      cursors.push(next);
    }
  }
  // `render` meets the same failure, and reports it.
  const started = startAt && seek(startAt).catch(() => {});

  /** @returns {Promise<Content>} */
  async function render() {
    await started;
    const asked = trail;
    const { items, next, total } = await load({ cursor: asked.at(-1), limit: PAGE_SIZE });
    if (items.length === 0 && trail.length > 0 && asked === trail) {
      // Its last row was deleted.
      trail = trail.slice(0, -1);
      return render();
    }
    if (items.length === 0) return whenEmpty();
    const before = asked.length * PAGE_SIZE;
    const turners = [
      button(words.previous, () => turnTo(asked.slice(0, -1)), { disabled: before === 0, "data-repeats": true }),
      button(words.next, () => next && turnTo([...asked, next]), { disabled: next === null, "data-repeats": true }),
    ];
    const range = h("span", { class: "hint" }, words.range(before + 1, before + items.length, total));
    return [rows(items.map(show)), (before > 0 || next !== null) && toolbar(range, spacer(), turners)];
  }

  const list = region(render, follows);

  /** @param {string[]} cursors */
  async function turnTo(cursors) {
    trail = cursors;
    await list.refresh();
    if (list.element.getBoundingClientRect().top < 0) list.element.scrollIntoView();
  }
  return { element: list.element, loaded: list.loaded, restart: () => turnTo([]) };
}
