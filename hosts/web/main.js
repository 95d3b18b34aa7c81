// The frame of the page: its header, and the view that the address names.

import { events } from "./base/api.js";
import { isEmbedded, project, takeTokenFromAddress, theme } from "./base/choices.js";
import { fill, h } from "./base/dom.js";
import { knownProjects } from "./base/projects.js";
import { askBeforeLeaving } from "./base/unfinished.js";
import { ignoreRepeatedClicks } from "./parts/clicks.js";
import { button, optionsOf, select } from "./parts/controls.js";
import { keepPlace } from "./parts/region.js";
import { placeIn, tabs } from "./parts/tabs.js";
import { toasts } from "./parts/toast.js";
import { loopsView } from "./views/loops/index.js";
import { reportInterruptedImport } from "./views/memory/import.js";
import { memoryView } from "./views/memory/index.js";
import { overviewView } from "./views/overview/index.js";
import { reportView } from "./views/report/index.js";
import { settingsView } from "./views/settings/index.js";
import { skillsView } from "./views/skills/index.js";
import { connection, look, watchStore } from "./watch.js";
import { setLanguage, words } from "./words/index.js";

const VIEWS = {
  report: reportView,
  overview: overviewView,
  loops: loopsView,
  memory: memoryView,
  skills: skillsView,
  settings: settingsView,
};
const THEMES = /** @type {const} */ ([
  { name: "auto", sign: "◐", next: "light" },
  { name: "light", sign: "☼", next: "dark" },
  { name: "dark", sign: "☾", next: "auto" },
]);

/** An import is many commands in a row. */
const HEADER_PAUSE_MS = 200;

const frame = h("div", { class: "frame", tabindex: -1 });

/** @type {string[][]} Ids and labels. */
let projects = [];
const projectOptions = () => [["", words.allProjects], ...projects];

/**
 * @param {(value: string) => void} choose
 * @returns {(value: string) => void}
 */
const thenRender = (choose) => (value) => {
  choose(value);
  render();
};

function appearance() {
  const other = words.otherLanguage;
  const current = THEMES.find(({ name }) => name === theme.get()) ?? THEMES[0];
  const title = words.themes[current.name];
  return [
    button(current.sign, () => thenRender(theme.set)(current.next), {
      title,
      "aria-label": title,
      "data-key": "theme",
      "data-repeats": true,
    }),
    button(other.name, () => thenRender(setLanguage)(other.locale), { lang: other.locale, "data-key": "language" }),
  ];
}

function render() {
  const view = placeIn(VIEWS, 1);
  const root = document.documentElement;
  root.lang = words.locale;
  root.dataset.theme = theme.get();
  root.classList.toggle("embedded", isEmbedded);
  document.title = `${words.views[view]} · pawl`;

  const brand = h("span", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "pawl");
  const picker = select(words.project, projectOptions(), project.get(), thenRender(project.set));
  picker.id = "project";
  const choices = h("div", { class: "choices" }, picker, !isEmbedded && appearance());
  const restorePlace = keepPlace(frame);
  fill(
    frame,
    h("header", {}, !isEmbedded && brand, tabs(words.navigation, "#", words.views, view), choices),
    h("main", {}, h("h1", { class: "unseen" }, words.views[view]), connection, VIEWS[view]()),
  );
  restorePlace();
  updateHeader();
}

/** The view reports a server that fails, so the header need not. */
async function updateHeader() {
  const [known] = await Promise.all([knownProjects(), look()]).catch(() => []);
  if (!known) return;
  if (String(known) !== String(projects)) {
    projects = known;
    document.getElementById("project")?.replaceChildren(...optionsOf(projectOptions(), project.get()));
  }
  // It was merged into another, or this is another store.
  if (project.get() && !known.some(([id]) => id === project.get())) thenRender(project.set)("");
}

let headerTimer = 0;
events.addEventListener("change", () => {
  clearTimeout(headerTimer);
  headerTimer = setTimeout(updateHeader, HEADER_PAUSE_MS);
});
addEventListener("hashchange", render);

takeTokenFromAddress();
askBeforeLeaving();
ignoreRepeatedClicks();
document.body.append(frame, toasts);
render();
reportInterruptedImport();
watchStore();
