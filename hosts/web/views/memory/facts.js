// What is known of each project, such as its test command.

/** @import { FactItem } from "../../base/protocol.js" */
import { command, query } from "../../base/api.js";
import { project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { ago, named } from "../../base/format.js";
import { knownProjects, projectOf } from "../../base/projects.js";
import { byline, empty, toolbar } from "../../parts/blocks.js";
import { button, field, optionsOf, searchBox } from "../../parts/controls.js";
import { ask } from "../../parts/dialog.js";
import { pagedRows, pageOf, row, rowText } from "../../parts/rows.js";
import { words } from "../../words/index.js";
import { deleteButton } from "./forms.js";

/** `facts.set` writes only facts with this subject. */
const PROJECT = "project";

/** Tells one sequence of tools from another. Sequences say little, so they come last. */
const DIGEST = /(?<=-tool-sequence):\w+$/;
const isSequence = (/** @type {FactItem} */ fact) => DIGEST.test(fact.predicate);

/** @param {FactItem} [fact] The one to change, or none for a new one. */
async function setFact(fact) {
  const say = words.facts;
  const projects = fact ? [[fact.project, projectOf(fact)]] : await knownProjects();
  if (projects.length === 0) throw new Error(say.needsProject);
  const name = h("input", { required: true, value: fact?.predicate, readonly: fact !== undefined, placeholder: "test-command" });
  const value = h("input", { required: true, value: fact?.object, autofocus: fact !== undefined });
  const scope = h("select", {}, optionsOf(projects, project.get()));
  ask({
    title: fact ? say.edit : say.add,
    advice: say.advice,
    verb: words.save,
    fields: [field(say.name, name), field(say.value, value), field(words.project, scope)],
    submit: () => command("facts.set", { project: { name: scope.value }, predicate: name.value, object: value.value }),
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
    deleteButton(id, `${title}: ${object}`),
  );
}

export function factsPart() {
  const say = words.facts;
  let text = "";
  const list = pagedRows({
    async load({ cursor }) {
      const { items } = await query("facts.list", { text });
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
