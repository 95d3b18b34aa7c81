// One setting, with the control that its type asks for. A change is saved at once. Typed text is kept until it is.

/** @import { SettingItem, Settings } from "../../base/protocol.js" */
/** @import { Unfinished } from "../../base/unfinished.js" */
/** @import { Scope, Setting } from "./scope.js" */
import { events } from "../../base/api.js";
import { fill, h, withCode } from "../../base/dom.js";
import { messageOf } from "../../base/errors.js";
import { unfinished } from "../../base/unfinished.js";
import { badge } from "../../parts/blocks.js";
import { button, optionsOf } from "../../parts/controls.js";
import { toast } from "../../parts/toast.js";
import { words } from "../../words/index.js";
import { storeSetting } from "./store.js";

/** A text that may be longer is prose, whose line ends an `input` would drop. */
const LONGEST_NAME_CHARS = 200;

/** @param {SettingItem} setting */
function controlFor({ type, min, max, choices = [] }) {
  if (type === "flag") return h("input", { type: "checkbox", role: "switch" });
  if (type === "integer") return h("input", { type: "number", required: true, min, max });
  if (type === "share") return h("input", { type: "number", required: true, min: 0, max: 1, step: "any" });
  if (type === "text") return (max ?? 0) > LONGEST_NAME_CHARS ? h("textarea", { rows: 2 }) : h("input");
  const options = choices.map((choice) => [choice, choice]);
  return h("select", {}, optionsOf(options, ""));
}

/**
 * @param {Setting} setting
 * @param {Scope} scope
 */
export function settingRow(setting, scope) {
  const say = words.settings;
  const { key, type, min = 0, max = 1 } = setting;
  const id = `setting-${key}`;
  const control = controlFor(setting);
  const toggle = type === "flag" ? /** @type {HTMLInputElement} */ (control) : undefined;
  const isTyped = type !== "flag" && type !== "choice";
  const origin = h("span", { class: "toolbar" });
  const elsewhere = h("p", { class: "overrides" });
  const outcome = h("p", { class: "outcome", role: "status" });
  /** @type {Unfinished<{ text: string, seen: string }>} `seen` is the value in force when the typing began. */
  const draft = unfinished(`setting/${key}/${JSON.stringify(scope.fields)}`);
  const seen = () => draft.get()?.seen ?? String(setting.value);
  let saving = Promise.resolve();
  /** @type {string | undefined} */
  let textBeingSaved;
  /** A value that was read before this time is older than the one on show. */
  let savedAt = 0;

  function reset() {
    control.focus();
    return save(null);
  }

  function discard() {
    draft.clear();
    control.focus();
    showValue();
    report("");
  }

  function showOrigin() {
    const isOutranked = scope.layer === "model" && setting.source === "project";
    control.disabled = isOutranked;
    fill(
      elsewhere,
      [...(isOutranked ? [say.outranked] : []), ...setting.overrides].map((line) => h("span", {}, line)),
    );
    const title = say.defaultIs(String(setting.default) || '""');
    fill(
      origin,
      setting.source !== "default" && badge(say.sources[setting.source], "accent"),
      setting.isSetHere && !isOutranked && button(say.reset, reset, { class: "quiet", title }),
    );
  }

  function showValue() {
    if (toggle) toggle.checked = setting.value === true;
    else control.value = draft.get()?.text ?? String(setting.value);
  }

  /** @param {string} message */
  function report(message, isProblem = false) {
    control.ariaInvalid = isProblem ? "true" : null;
    outcome.classList.toggle("bad", isProblem);
    // Taking the focus from the control would save its text.
    const discardButton = button(say.discard, discard, { class: "quiet", onmousedown: (event) => event.preventDefault() });
    fill(outcome, withCode(message), isProblem && draft.get() && discardButton);
  }

  /**
   * @param {Settings[string]} value
   * @param {string} text What the control held when the user asked to save.
   */
  async function store(value, text) {
    savedAt = Number.POSITIVE_INFINITY;
    try {
      setting = await storeSetting(setting, scope, value, seen());
      const typedSince = draft.get()?.text ?? text;
      if (typedSince === text) draft.clear();
      else draft.set({ text: typedSince, seen: String(setting.value) });
      showOrigin();
      report(draft.get() ? "" : say.saved);
    } catch (error) {
      report(messageOf(error), true);
      if (!control.isConnected) toast(withCode(say.notSaved(key, messageOf(error))), { tone: "bad" });
    }
    savedAt = performance.now();
    // The stored text may differ from the typed one, and a switch must not show a state that was refused.
    if (!draft.get()) showValue();
    if (!control.isConnected) events.dispatchEvent(new Event("setting"));
  }

  /**
   * In order, so that the last of several quick changes stands.
   * @param {Settings[string]} value
   */
  function save(value) {
    const text = control.value;
    saving = saving.then(() => store(value, text));
    return saving;
  }

  async function saveTyped() {
    // A redraw that removes the control also fires `change`, and must not save half a text.
    await Promise.resolve();
    const text = control.value;
    if (!control.isConnected || !draft.get() || text === textBeingSaved) return;
    if (!control.checkValidity()) return report(type === "share" ? say.needsShare : say.needsInteger(min, max), true);
    textBeingSaved = text;
    await save(type === "text" ? text : Number(text));
    if (textBeingSaved === text) textBeingSaved = undefined;
  }

  function noteTyping() {
    const isAsStored = control.value === String(setting.value) && textBeingSaved === undefined;
    if (isAsStored) draft.clear();
    else draft.set({ text: control.value, seen: seen() });
    report("");
  }

  /** @param {Event} event */
  function saveOnEnter(event) {
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    saveTyped();
  }

  /**
   * Takes a value that was set elsewhere. Typed text stays.
   * @param {Setting} newer
   * @param {number} readAt
   */
  function update(newer, readAt) {
    if (readAt < savedAt || JSON.stringify(newer) === JSON.stringify(setting)) return;
    setting = newer;
    showOrigin();
    if (draft.get()) return;
    showValue();
    report("");
  }

  control.id = id;
  control.dataset.key = id;
  control.setAttribute("aria-describedby", `${id}-about`);
  if (isTyped) {
    control.addEventListener("input", noteTyping);
    control.addEventListener("keydown", saveOnEnter);
    control.addEventListener("change", saveTyped);
  } else {
    control.addEventListener("change", () => save(toggle ? toggle.checked : control.value));
  }
  showValue();
  showOrigin();
  if (draft.get()) report(say.unsaved, true);

  const about = h("p", { class: "hint", id: `${id}-about` }, withCode(setting[say.description]));
  const text = h("div", { class: "row-text" }, h("label", { for: id }, key), about, elsewhere, outcome);
  return { element: h("div", { class: "row line setting" }, text, origin, control), update };
}
