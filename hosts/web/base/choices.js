// What the viewer has chosen: project, model, harness, language and theme. They are the browser's to keep, not the store's.

const address = new URL(location.href);

/** Inside a harness's own page, which then chooses the language and the theme. */
export const isEmbedded = address.searchParams.has("embedded");

/**
 * A value that begins as the address gives it, or as it was last set. If the browser forbids storage, it lasts until a reload.
 * @param {"localStorage" | "sessionStorage"} storage
 * @param {string} name
 */
function remembered(storage, name) {
  const key = `pawl.${name}`;
  let value = address.searchParams.get(name);
  try {
    value ??= window[storage].getItem(key);
  } catch {}
  return {
    get: () => value ?? "",
    /** @param {string} chosen */
    set(chosen) {
      value = chosen;
      try {
        window[storage].setItem(key, chosen);
      } catch {}
    },
  };
}

export const language = remembered("localStorage", "language");
export const theme = remembered("localStorage", "theme");

/** A project's id, or empty for all. */
export const project = remembered("sessionStorage", "project");
/** The model whose settings are on show, or empty for any. */
export const model = remembered("sessionStorage", "model");
/** The harness whose brief is on show. */
export const harness = remembered("sessionStorage", "harness");
export const token = remembered("sessionStorage", "token");

/** Keeps the token out of bookmarks and shared screens. It lasts as long as the tab. */
export function takeTokenFromAddress() {
  if (!address.searchParams.has("token")) return;
  token.set(token.get());
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
