// Whose settings are on show, and where a change to one goes.

/** @import { SettingItem, SettingList } from "../../base/protocol.js" */
import { chosenProject, query } from "../../base/api.js";
import { model as chosenModel } from "../../base/choices.js";
import { projectOf } from "../../base/projects.js";
import { words } from "../../words/index.js";

/**
 * @typedef {object} Scope
 * @property {SettingItem["source"]} layer Where a change goes.
 * @property {{ project: { name: string } | null, model?: string }} fields What says so in a command.
 * @property {{ project: { name: string } | null, model?: string }} viewed What the values in force are read for.
 */

/**
 * A setting as a scope sees it.
 * @typedef {object} Own
 * @property {boolean} isSetHere Whether the scope's own layer has a value.
 * @property {string[]} overrides The values that other projects and models have, in words.
 * @typedef {SettingItem & Own} Setting
 */

/**
 * A change is for a project or for a model, never both, though both decide the value in force.
 * @returns {Scope}
 */
export function chosenScope() {
  const [project, model] = [chosenProject(), chosenModel.get().toLowerCase()];
  if (model) return { layer: "model", fields: { project: null, model }, viewed: { project, model } };
  return { layer: project ? "project" : "user", fields: { project }, viewed: { project } };
}

/**
 * @param {string} key
 * @param {SettingList} list
 * @param {Scope} scope
 */
function overridesOf(key, { projects, models }, { viewed }) {
  const say = words.settings;
  const ofProjects = Object.entries(viewed.project ? {} : projects).filter(([, values]) => key in values);
  const ofModels = Object.entries(models).filter(([model, values]) => key in values && model !== viewed.model);
  return [
    ...ofProjects.map(([id, values]) => say.inProject(projectOf({ project: id, projectName: id }), String(values[key]))),
    ...ofModels.map(([model, values]) => say.inModel(model, String(values[key]))),
  ];
}

/**
 * @param {Scope} scope
 * @param {string} [key] Only this setting.
 */
export async function readSettings(scope, key) {
  const list = await query("settings.list", { ...scope.viewed, key });
  const { model } = scope.fields;
  /** @type {Setting[]} */
  const settings = list.items.map((item) => ({
    ...item,
    // The source `model` may be that of a shorter name.
    isSetHere: model ? item.key in (list.models[model] ?? {}) : item.source === scope.layer,
    overrides: overridesOf(item.key, list, scope),
  }));
  return { settings, models: Object.keys(list.models) };
}
