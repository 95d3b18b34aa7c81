// What is known of each project, such as its test command.

/** @import { FactItem } from "../../base/protocol.js" */
/** @import { Waiting } from "../../parts/waiting.js" */
import { preview, query } from "../../base/api.js";
import { project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { ago, named } from "../../base/format.js";
import { knownProjects, projectOf, withLabels } from "../../base/projects.js";
import { byline, empty, toolbar } from "../../parts/blocks.js";
import { command } from "../../parts/command.js";
import { button, field, optionsOf, searchBox } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { askToOverwrite } from "../../parts/overwrite.js";
import { pagedRows, pageOf, row, rowText } from "../../parts/rows.js";
import { askAboutSecrets } from "../../parts/secrets.js";
import { words } from "../../words/index.js";
import { deleteButton } from "./delete.js";

/** `facts.set` writes only facts with this subject. */
const PROJECT = "project";

/** Tells one sequence of tools from another. Sequences say little, so they come last. */
const DIGEST = /(?<=-tool-sequence):\w+$/;
const isSequence = (/** @type {FactItem} */ fact) => DIGEST.test(fact.predicate);

/**
 * The value that a `facts.set` would replace. The component decides which spellings are one name.
 * @param {object} fields
 * @param {object} common
 */
async function valueReplacedBy(fields, common) {
  const [{ id }, { items }] = await Promise.all([preview("facts.set", fields, common), query("facts.list", common)]);
  return items.find((fact) => fact.id === id)?.object;
}

/** @param {FactItem} [fact] The one to change, or none for a new one. */
async function setFact(fact) {
  const say = words.facts;
  const projects = fact ? [[fact.project, projectOf(fact)]] : await knownProjects();
  if (projects.length === 0) throw new Error(say.needsProject);
  const name = h("input", { required: true, value: fact?.predicate, readonly: fact !== undefined, placeholder: "test-command" });
  const value = h("input", { required: true, value: fact?.object, autofocus: fact !== undefined });
  const scope = h("select", {}, optionsOf(projects, project.get()));
  /** @param {Waiting} waiting */
  async function submit(waiting) {
    const fields = { predicate: name.value, object: value.value };
    const common = { project: { name: scope.value }, ...(await askAboutSecrets(`${name.value}\n${value.value}`)) };
    const replaced = await valueReplacedBy(fields, common);
    const isUnseen = replaced !== undefined && replaced !== fact?.object && replaced !== value.value;
    if (isUnseen) await askToOverwrite(replaced, fact ? words.saving.changed : say.taken);
    await command("facts.set", { ...fields, ...common }, waiting);
  }
  ask({
    title: fact ? say.edit : say.add,
    advice: say.advice,
    verb: words.save,
    fields: [field(say.name, name), field(say.value, value), field(words.project, scope)],
    draftKey: `facts.set/${fact?.id ?? ""}`,
    submit,
  });
}

/** @param {FactItem} fact */
function factRow(fact) {
  const { id, subject, predicate, object, source, at } = fact;
  const name = predicate.replace(DIGEST, "");
  const title = subject === PROJECT ? name : `${subject} · ${name}`;
  return row(
    id,
    rowText(title, h("code", {}, object), byline(ago(at), projectOf(fact), named(words.facts.sources, source))),
    subject === PROJECT && !isSequence(fact) && button(words.edit, () => setFact(fact)),
    deleteButton(fact, `${title}: ${object}`),
  );
}

export function factsPart() {
  const say = words.facts;
  let text = "";
  const list = pagedRows({
    async load({ cursor }) {
      const { items } = await withLabels(query("facts.list", { text }));
      return pageOf([...items.filter((fact) => !isSequence(fact)), ...items.filter(isSequence)], cursor);
    },
    show: factRow,
    whenEmpty: () => empty(text ? words.memory.noMatch : say.empty),
  });
  const search = searchBox(say.search, (typed) => {
    text = typed;
    list.restart();
  });
  const add = button(say.add, () => setFact(), { class: "primary" });
  return [toolbar(search, add), list.element];
}
