// What the next session of a project and harness will be told at its start, character for character.

import { brief } from "../../base/api.js";
import { harness, project } from "../../base/choices.js";
import { h } from "../../base/dom.js";
import { knownProjects, likeliestProject } from "../../base/projects.js";
import { empty, hint, spacer, toolbar } from "../../parts/blocks.js";
import { select } from "../../parts/controls.js";
import { region } from "../../parts/region.js";
import { words } from "../../words/index.js";

export function briefPart() {
  const say = words.report.brief;
  /** Used while the header has all projects. */
  let picked = "";

  const control = select(words.harnesses.harness, Object.entries(words.harnesses.names), harness.get(), (name) => {
    harness.set(name);
    view.refresh();
  });

  /** @param {string} id */
  function pick(id) {
    picked = id;
    view.refresh();
  }

  const view = region(async () => {
    const projects = await knownProjects();
    const id = picked || likeliestProject();
    if (!id) return empty(words.overview.empty);
    const heading = toolbar(hint(say.about), spacer(), !project.get() && select(say.project, projects, id, pick));
    // Apart, so that another project can be picked after a failure.
    const answer = region(async () => {
      const { text } = await brief({ project: { name: id }, harness: control.value });
      return text ? [h("pre", { class: "brief" }, text), hint(say.length([...text].length))] : empty(say.empty);
    });
    return [heading, answer.element];
  }, ["change"]);
  return { control, content: view.element };
}
