// Every setting of the component's schema, grouped by the first part of its key.

/** @import { Scope } from "./setting.js" */
import { query } from "../../base/api.js";
import { project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { named } from "../../base/format.js";
import { empty, hint, toolbar } from "../../parts/blocks.js";
import { searchBox } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { rows } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { settingRow } from "./setting.js";

/**
 * A setting is for a project or for a model, never both.
 * @param {string} model
 * @returns {Scope}
 */
function scopeOf(model) {
  if (model) return { layer: "model", fields: { project: null, model } };
  return project.get() ? { layer: "project", fields: { project: { name: project.get() } } } : { layer: "user", fields: { project: null } };
}

export function settingsView() {
  const say = words.settings;
  const wanted = { text: "", model: "" };
  const models = h("datalist", { id: "models" });

  const list = region(async () => {
    const scope = scopeOf(wanted.model);
    const answer = await query("settings.list", scope.fields);
    models.replaceChildren(...Object.keys(answer.models).map((value) => h("option", { value })));
    const text = wanted.text.toLowerCase();
    const matching = answer.items.filter((setting) => `${setting.key} ${setting[say.description]}`.toLowerCase().includes(text));
    if (matching.length === 0) return empty(words.memory.noMatch);
    const groups = Map.groupBy(matching, ({ key }) => (key.includes(".") ? key.slice(0, key.indexOf(".")) : "general"));
    const sections = [...groups].map(([group, settings]) =>
      h("section", { class: "group" }, h("h2", {}, named(say.groups, group)), rows(settings.map((setting) => settingRow(setting, scope)))),
    );
    return [hint(scope.layer === "model" ? say.forModel(wanted.model) : scope.layer === "project" ? say.forProject : say.forAll), sections];
  }, ["setting"]);

  /** @param {keyof typeof wanted} name */
  const box = (name) =>
    searchBox(say.boxes[name], (typed) => {
      wanted[name] = typed;
      list.refresh();
    });
  const modelBox = box("model");
  modelBox.setAttribute("list", models.id);
  return [toolbar(box("text"), modelBox, models), list.element];
}
