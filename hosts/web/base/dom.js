// The only way in which the page makes elements. A string always becomes a text node, so stored text cannot be markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/** @param {Content[]} content */
const nodes = (content) => content.flat(2).flatMap((part) => (part ? [part] : []));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function named `onclick` listens for `click`. `false` leaves an attribute out.
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(content));
  return element;
}

/**
 * @param {Element} element
 * @param {Content[]} content
 */
export const fill = (element, ...content) => element.replaceChildren(...nodes(content));

/**
 * Gives a style sheet's variables as shares from 0 to 1. The content security policy forbids `style` attributes.
 * @param {HTMLElement} element
 * @param {Record<string, number>} shares
 */
export function sized(element, shares) {
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(`--${name}`, `${100 * share}%`);
  return element;
}

/**
 * Text in which `backticks` mark code.
 * @param {string} text
 */
export const withCode = (text) => text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));

/**
 * Saves records as a file of JSON Lines.
 * @param {string} name
 * @param {Blob[]} parts
 */
export function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/x-ndjson" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {object[]} records */
export const jsonLines = (records) => new Blob(records.map((record) => `${JSON.stringify(record)}\n`));
