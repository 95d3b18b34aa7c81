// One setting, with the control that its type asks for. A change is saved at once.

/** @import { SettingItem, Settings } from "../../base/protocol.js" */
import { command, messageOf, query } from "../../base/api.js";
import { fill, h, withCode } from "../../base/dom.js";
import { badge } from "../../parts/blocks.js";
import { button, optionsOf } from "../../parts/controls.js";
import { words } from "../../words/index.js";

/** @typedef {{ layer: SettingItem["source"], fields: object }} Scope Where a change goes, and what says so in a request. */

/** @param {SettingItem} setting */
function controlFor({ type, min, max, choices = [] }) {
  if (type === "flag") return h("input", { type: "checkbox", role: "switch" });
  if (type === "integer") return h("input", { type: "number", required: true, min, max });
  if (type === "share") return h("input", { type: "number", required: true, min: 0, max: 1, step: "any" });
  if (type === "text") return h("input", { maxlength: max });
  const options = choices.map((choice) => [choice, choice]);
  return h("select", {}, optionsOf(options, ""));
}

/**
 * @param {SettingItem} setting
 * @param {Scope} scope
 */
export function settingRow(setting, { layer, fields }) {
  const say = words.settings;
  const { key, type, min = 0, max = 1 } = setting;
  const id = `setting-${key}`;
  const control = controlFor(setting);
  const toggle = type === "flag" ? /** @type {HTMLInputElement} */ (control) : undefined;
  const origin = h("span", { class: "toolbar" });
  const outcome = h("p", { class: "outcome", role: "status" });
  let saving = Promise.resolve();

  /** @param {SettingItem} current */
  function showOrigin({ source }) {
    const reset = () => {
      control.focus();
      return save(null);
    };
    const title = say.defaultIs(String(setting.default) || '""');
    fill(
      origin,
      source !== "default" && badge(say.sources[source], "accent"),
      source === layer && button(say.reset, reset, { class: "quiet", title }),
    );
  }

  /** @param {SettingItem} current */
  function showValue({ value }) {
    if (toggle) toggle.checked = value === true;
    else control.value = String(value);
  }

  /** @param {string} [problem] */
  function report(problem) {
    control.ariaInvalid = problem ? "true" : null;
    outcome.classList.toggle("bad", problem !== undefined);
    fill(outcome, withCode(problem ?? say.saved));
  }

  /** @param {Settings[string]} value `null` takes this layer's value away. */
  async function store(value) {
    await command("settings.set", { ...fields, values: { [key]: value } });
    setting = (await query("settings.list", { ...fields, key })).items[0] ?? setting;
    showOrigin(setting);
    if (value === null) showValue(setting);
    report();
  }

  /**
   * In order, so that the last of several quick changes stands.
   * @param {Settings[string]} value
   */
  function save(value) {
    saving = saving
      .then(() => store(value))
      .catch((error) => {
        // What was typed stays, to be mended. A switch must not show a state that was refused.
        if (toggle || type === "choice") showValue(setting);
        report(messageOf(error));
      });
    return saving;
  }

  control.id = id;
  control.setAttribute("aria-describedby", `${id}-about`);
  control.addEventListener("change", () => {
    if (!control.checkValidity()) report(type === "share" ? say.needsShare : say.needsInteger(min, max));
    else save(toggle ? toggle.checked : control.type === "number" ? Number(control.value) : control.value);
  });
  showValue(setting);
  showOrigin(setting);

  const about = h("p", { class: "hint", id: `${id}-about` }, withCode(setting[say.description]));
  const text = h("div", { class: "row-text" }, h("label", { for: id }, key), about, outcome);
  return h("div", { class: "row line setting" }, text, origin, control);
}
