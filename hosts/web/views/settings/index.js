// Every setting of the component's schema, grouped by the first part of its key.

/** @import { Scope } from "./scope.js" */
import { model } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { named } from "../../base/format.js";
import { knownProjects } from "../../base/projects.js";
import { empty, hint, toolbar } from "../../parts/blocks.js";
import { searchBox } from "../../parts/controls.js";
import { follow, region } from "../../parts/region.js";
import { rows } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { chosenScope, readSettings } from "./scope.js";
import { settingRow } from "./setting.js";

/** @param {Scope} scope */
function about({ viewed }) {
  const say = words.settings;
  if (viewed.model) return say.forModel(viewed.model, viewed.project !== null);
  return viewed.project ? say.forProject : say.forAll;
}

/**
 * Shows what another tab or the command changes. The rows are not drawn anew, since the user may be typing in one.
 * @param {HTMLElement} element
 * @param {Scope} scope
 * @param {Map<string, ReturnType<typeof settingRow>>} rowsByKey
 */
function keepCurrent(element, scope, rowsByKey) {
  follow(element, "poll", async () => {
    const askedAt = performance.now();
    const { settings } = await readSettings(scope).catch(() => ({ settings: [] }));
    for (const setting of settings) rowsByKey.get(setting.key)?.update(setting, askedAt);
  });
}

export function settingsView() {
  const say = words.settings;
  let wanted = "";
  const knownModels = h("datalist", { id: "models" });

  const list = region(async () => {
    const scope = chosenScope();
    await knownProjects();
    const { settings, models } = await readSettings(scope);
    knownModels.replaceChildren(...models.map((value) => h("option", { value })));
    const matching = settings.filter((setting) => `${setting.key} ${setting[say.description]}`.toLowerCase().includes(wanted));
    if (matching.length === 0) return empty(words.memory.noMatch);
    const rowsByKey = new Map(matching.map((setting) => [setting.key, settingRow(setting, scope)]));
    const groups = Map.groupBy(rowsByKey, ([key]) => (key.includes(".") ? key.slice(0, key.indexOf(".")) : "general"));
    const sections = [...groups].map(([group, members]) =>
      h("section", { class: "group" }, h("h2", {}, named(say.groups, group)), rows(members.map(([, row]) => row.element))),
    );
    const heading = hint(about(scope));
    keepCurrent(heading, scope, rowsByKey);
    return [heading, sections];
  }, ["setting"]);

  const textBox = searchBox(say.boxes.text, (typed) => {
    wanted = typed.toLowerCase();
    list.refresh();
  });
  const modelBox = searchBox(say.boxes.model, (typed) => {
    model.set(typed);
    list.refresh();
  });
  modelBox.value = model.get();
  modelBox.setAttribute("list", knownModels.id);
  return [toolbar(textBox, modelBox, knownModels), list.element];
}
