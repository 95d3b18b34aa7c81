// Prints the types and constants of the npm package and the page. Biome lays them out.

import type { Json } from "./document.ts";
import {
  aliased,
  type Definition,
  type Direction,
  declarations,
  type Field,
  fieldsOf,
  type Protocol,
  type Type,
  withoutNull,
} from "./model.ts";
import { notice, wrap } from "./text.ts";

const COMMENT_WIDTH = 130;

function comment(text: string): string {
  if (!text) return "";
  const lines = wrap(text.replaceAll("*/", "*\\/"), COMMENT_WIDTH);
  return lines.length === 1 ? `/** ${lines[0]} */\n` : `/**\n${lines.map((line) => ` * ${line}\n`).join("")} */\n`;
}

function typeText(type: Type): string {
  switch (type.kind) {
    case "any":
      return "unknown";
    case "integer":
      return "number";
    case "settings":
      return "Settings";
    case "literal":
      return JSON.stringify(type.value);
    case "named":
      return type.name;
    case "list":
      return `(${typeText(type.item)})[]`;
    case "map":
      return `Record<string, ${typeText(type.item)}>`;
    case "tuple":
      return `[${type.members.map(typeText).join(", ")}]`;
    case "union":
      return type.members.map(typeText).join(" | ");
    default:
      return type.kind;
  }
}

function fieldText({ name, description, type, isRequired }: Field, direction: Direction): string {
  // In a request, `null` means the same as leaving the field out.
  const shown = direction === "request" && !isRequired ? withoutNull(type) : type;
  return `${comment(description)}${JSON.stringify(name)}${isRequired ? "" : "?"}: ${typeText(shown)};`;
}

/** Not an interface, which could not be passed where any JSON object is expected. */
function declaration(definition: Definition): string {
  const head = `${comment(definition.description)}export type ${definition.name} =`;
  if (definition.kind !== "struct") return `${head} ${typeText(aliased(definition))};`;
  const members = fieldsOf(definition).map((field) => fieldText(field, definition.direction));
  if (definition.isOpen) members.push("[field: string]: unknown;");
  const body = members.length > 0 ? `{\n${members.join("\n")}\n}` : "Record<string, never>";
  return `${head} ${definition.base ? `${definition.base.name} & ` : ""}${body};`;
}

function table(name: string, call: string, { operations }: Protocol): string {
  const rows = operations
    .filter((operation) => operation.call === call)
    .map(({ op, request, answer }) => `${JSON.stringify(op)}: { request: ${request.name}; answer: ${typeText(answer)} };`);
  return `/** The request and the answer of each console ${call}, by its \`op\`. */\nexport interface ${name} {\n${rows.join("\n")}\n}`;
}

export const types = (protocol: Protocol): string =>
  [
    `// ${notice()}`,
    `${comment('Values by the name of their setting, such as `{ "guard.preset": "patient" }`.')}export type Settings = Record<string, string | number | boolean | null>;`,
    ...declarations(protocol).map(declaration),
    table("Queries", "query", protocol),
    table("Commands", "command", protocol),
  ].join("\n\n");

export const constants = (protocol: Protocol): string =>
  [`// ${notice()}`, ...Object.entries(protocol.constants).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`)].join(
    "\n\n",
  );

/** `tables` holds the kinds of each harness's tools, by the name of the harness. */
export function toolKinds(tables: Record<string, Json>): string {
  const declare = ([harness, kinds]: [string, Json]) =>
    `export const ${harness.toUpperCase()}_TOOLS: Record<string, ToolKind> = ${JSON.stringify(kinds, null, 2)};`;
  const imports = 'import type { ToolKind } from "./protocol.js";';
  return [`// ${notice("each harness's tools.json")}`, imports, ...Object.entries(tables).map(declare)].join("\n\n");
}

export const agentTools = (tools: unknown[]): string =>
  `\n/** The agent's tools, as \`tools.list\` gives them. */\nexport const AGENT_TOOLS = ${JSON.stringify(tools)};\n`;
