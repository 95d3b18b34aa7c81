// What a search found in an experience or a turn.

/** @import { FoundExperience } from "../../base/protocol.js" */
import { h } from "../../base/dom.js";
import { words } from "../../words/index.js";

/**
 * @param {string} passage
 * @param {string} searched
 */
function withMarks(passage, searched) {
  const wanted = searched.match(/[\p{L}\p{N}_]{2,}/gu);
  if (!wanted) return [passage];
  const longestFirst = wanted.sort((a, b) => b.length - a.length);
  return passage.split(new RegExp(`(${longestFirst.join("|")})`, "iu")).map((part, index) => (index % 2 ? h("mark", {}, part) : part));
}

/**
 * @param {FoundExperience} found
 * @param {string} searched
 */
export function matchLines({ passage, part, reason, clearsFloor }, searched) {
  const say = words.memory;
  return [
    h("span", { class: "passage" }, h("b", {}, say.passages[part]), " ", withMarks(passage, searched)),
    h("span", { class: clearsFloor ? "match" : "hint" }, say.match(say.reason(reason), clearsFloor)),
  ];
}
