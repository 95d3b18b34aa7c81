// Prints the reference pages.

import type { Setting } from "./document.ts";
import {
  type Definition,
  type Direction,
  type Field,
  type Operation,
  type Protocol,
  type Struct,
  type Type,
  withoutNull,
} from "./model.ts";
import { notice, wrap } from "./text.ts";

const WIDTH = 120;

/** A page is a list of blocks, with an empty line between them. */
const page = (blocks: string[]) => `<!-- ${notice()} -->\n\n${blocks.filter(Boolean).join("\n\n")}\n`;

const paragraph = (text: string) => wrap(text.trim(), WIDTH).join("\n");

const bullet = (text: string) => `- ${wrap(text, WIDTH - 2).join("\n  ")}`;

const explained = (term: string, description: string) => bullet(description ? `${term}: ${description}` : term);

function table(head: string[], rows: string[][]): string {
  const row = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");
}

function typeText(type: Type): string {
  switch (type.kind) {
    case "any":
      return "any JSON";
    case "settings":
      return "[settings](settings.md) by name";
    case "literal":
      return `\`${JSON.stringify(type.value)}\``;
    case "named":
      return `[${type.name}](#${type.name.toLowerCase()})`;
    case "list":
      return `list of ${typeText(type.item)}`;
    case "map":
      return type.item.kind === "any" ? "object" : `${typeText(type.item)} by name`;
    case "tuple":
      return `list of ${type.members.map(typeText).join(", then ")}`;
    case "union":
      return type.members.map(typeText).join(" or ");
    default:
      return type.kind;
  }
}

function fieldText({ name, description, type, isRequired }: Field, direction: Direction): string {
  if (direction === "answer") return explained(`\`${name}\` (${typeText(type)}${isRequired ? "" : ", may be absent"})`, description);
  return explained(`\`${name}\` (${isRequired ? `${typeText(type)}, required` : typeText(withoutNull(type))})`, description);
}

function fieldList({ fields, direction, isOpen }: Struct): string {
  return [...fields.map((field) => fieldText(field, direction)), ...(isOpen ? [bullet("Any further fields.")] : [])].join("\n");
}

function variant(struct: Struct): string[] {
  return [paragraph(`**\`"${struct.tag?.name}": ${JSON.stringify(struct.tag?.value)}\`**: ${struct.description}`), fieldList(struct)];
}

function body(definition: Definition): string[] {
  switch (definition.kind) {
    case "struct":
      return [fieldList(definition)];
    case "variants":
      return [definition.base ? fieldList(definition.base) : "", ...definition.cases.flatMap(variant)];
    case "choice":
      return [definition.cases.map(({ value, description }) => explained(`\`${JSON.stringify(value)}\``, description)).join("\n")];
    case "alias":
      return [paragraph(`Its type is ${typeText(definition.type)}.`)];
  }
}

const section = (definition: Definition) => [`### ${definition.name}`, paragraph(definition.description), ...body(definition)];

/** The heading names the call too, so that its anchor is not that of a type with the same name. */
function operation({ op, call, needsSync, request, answer }: Operation): string[] {
  const sync = needsSync ? " It needs a sync." : "";
  return [`### ${call} \`${op}\``, paragraph(`${request.description}${sync}`), fieldList(request), `Answer: ${typeText(answer)}.`];
}

export function protocolPage({ calls, consoleBase, operations, definitions }: Protocol): string {
  const operationsOf = (call: string) => operations.filter((each) => each.call === call).flatMap(operation);
  const typesOf = (direction: Direction) => definitions.filter((each) => each.direction === direction).flatMap(section);
  return page([
    "# The JSON protocol",
    paragraph(
      "This page lists what travels as JSON through the calls of [`wit/`](../../wit). Ignore the fields, effects and names that you do " +
        "not know. In a request, a field is optional unless it is marked as required. Times are in Unix milliseconds.",
    ),
    table(
      ["Call", "Takes", "Gives"],
      [
        ...calls.map(({ call, request, answer }) => [`\`${call}\``, typeText(request), answer ? typeText(answer) : "No JSON"]),
        ["`query`", "A [query](#queries)", "Its answer"],
        ["`command`", "A [command](#commands)", "Its answer"],
      ],
    ),
    "## Console requests",
    "A request is an object with an `op`, that operation's fields, and any of these:",
    fieldList(consoleBase),
    paragraph(
      "Before an operation that needs a sync, a host reports [the library folder](../internals/hosting.md#the-library-folder). " +
        "A `preview` needs one if its `command` does.",
    ),
    "## Queries",
    ...operationsOf("query"),
    "## Commands",
    ...operationsOf("command"),
    "## Types in requests",
    ...typesOf("request"),
    "## Types in answers",
    ...typesOf("answer"),
  ]);
}

export function settingsPage(settings: Setting[]): string {
  const row = ({ key, default: value, range, alias, description }: Setting) => [
    `\`${key}\``,
    `\`${JSON.stringify(value)}\``,
    range,
    alias && `\`${alias}\``,
    description,
  ];
  return page([
    "# Settings",
    paragraph(
      "`pawl config set KEY VALUE [--project [P] | --model NAME]` changes one, and running sessions follow at their next request. " +
        "A project's value wins over a model's, and a model's over the user's. The names that the replaced tools use are accepted too.",
    ),
    table(["Key", "Default", "Values", "Other name", "Meaning"], settings.map(row)),
  ]);
}
