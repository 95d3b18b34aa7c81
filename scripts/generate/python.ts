// Prints the wheel's TypedDicts, overloads and constants. Ruff lays them out, and drops the imports that are not used.

import type { Json } from "./document.ts";
import {
  aliased,
  type Definition,
  type Direction,
  declarations,
  type Field,
  fieldsOf,
  type Protocol,
  type Struct,
  type Type,
} from "./model.ts";
import { notice, wrap } from "./text.ts";

const DOCSTRING_WIDTH = 108;

const KEYWORDS = `False None True and as assert async await break class continue def del elif else except finally for from global if import
in is lambda nonlocal not or pass raise return try while with yield`.split(/\s/);

/** The package's dataclasses, which a request may hold in place of these dicts. */
const DATACLASSES: Record<string, string> = { Project: "_project.Project", Step: "_records.Step", Verdict: "_records.Verdict" };

const SIMPLE = { null: "None", string: "str", integer: "int", number: "float", boolean: "bool" };

const isIdentifier = (name: string) => /^[a-z_]\w*$/i.test(name) && !KEYWORDS.includes(name);

function valueText(value: Json): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `(${value.map(valueText).join(", ")}${value.length === 1 ? "," : ""})`;
  const entries = Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}: ${valueText(field)}`);
  return `{${entries.join(", ")}}`;
}

function docstring(text: string, indent = ""): string[] {
  if (!text) return [];
  const lines = wrap(text.replaceAll("\\", "\\\\").replace(/^"|"$/g, '\\"'), DOCSTRING_WIDTH);
  return [`${indent}"""${lines.join(`\n${indent}`)}${lines.length > 1 ? `\n${indent}` : ""}"""`];
}

/** A request takes any sequence or mapping, and an answer holds what `json.loads` makes. `prefix` goes before each name. */
function typeText(type: Type, direction: Direction, prefix = ""): string {
  const inner = (member: Type) => typeText(member, direction, prefix);
  const isRequest = direction === "request";
  switch (type.kind) {
    case "any":
      // With `Any` in a request, mypy could not choose among the overloads.
      return isRequest ? "object" : "Any";
    case "settings":
      return "_records.Settings";
    case "literal":
      return `Literal[${valueText(type.value)}]`;
    case "named":
      return isRequest && DATACLASSES[type.name] ? `${type.name} | ${DATACLASSES[type.name]}` : prefix + type.name;
    case "list":
      return `${isRequest ? "Sequence" : "list"}[${inner(type.item)}]`;
    case "map":
      return `${isRequest ? "Mapping" : "dict"}[str, ${inner(type.item)}]`;
    case "tuple":
      return isRequest ? "Sequence[object]" : "list[Any]";
    case "union": {
      const words = type.members.flatMap((member) => (member.kind === "literal" ? [valueText(member.value)] : []));
      const others = type.members.filter((member) => member.kind !== "literal").map(inner);
      return [...(words.length > 0 ? [`Literal[${words.join(", ")}]`] : []), ...others].join(" | ");
    }
    default:
      return SIMPLE[type.kind];
  }
}

function namesIn(type: Type): string[] {
  if (type.kind === "named") return [type.name];
  if ("item" in type) return namesIn(type.item);
  return "members" in type ? type.members.flatMap(namesIn) : [];
}

function dependencies(definition: Definition): string[] {
  if (definition.kind !== "struct") return namesIn(aliased(definition));
  return [...(definition.base ? [definition.base.name] : []), ...definition.fields.flatMap(({ type }) => namesIn(type))];
}

/** Python evaluates annotations, so a type comes after those that it holds. */
function inOrderOfUse(definitions: Definition[]): Definition[] {
  const waiting = new Map(definitions.map((definition) => [definition.name, definition]));
  const ordered: Definition[] = [];
  function place(name: string): void {
    const definition = waiting.get(name);
    if (!definition) return;
    waiting.delete(name);
    dependencies(definition).forEach(place);
    ordered.push(definition);
  }
  for (const { name } of definitions) place(name);
  return ordered;
}

/** Quoted if it names a type that is not `declared` yet, as a type that holds itself does. */
function annotation(type: Type, direction: Direction, declared: Set<string>): string {
  const text = typeText(type, direction);
  return namesIn(type).every((name) => declared.has(name)) ? text : JSON.stringify(text);
}

function typedDict(struct: Struct, declared: Set<string>): string[] {
  const { name, base, description, direction } = struct;
  function fieldType({ type, isRequired }: Field): string {
    const text = annotation(type, direction, declared);
    return isRequired ? text : `NotRequired[${text}]`;
  }
  // A TypedDict cannot have fields beside those that it names.
  if (struct.isOpen) return [`${name}: TypeAlias = dict[str, Any]`, ...docstring(description)];

  const fields = fieldsOf(struct);
  if (fields.every((field) => isIdentifier(field.name))) {
    const members = fields.flatMap((field) => [`    ${field.name}: ${fieldType(field)}`, ...docstring(field.description, "    ")]);
    return [`class ${name}(${base?.name ?? "TypedDict"}):`, ...docstring(description || `A \`${name}\`.`, "    "), ...members];
  }
  const members = [...(base?.fields ?? []), ...fields].map((field) => `${JSON.stringify(field.name)}: ${fieldType(field)}`);
  return [`${name} = TypedDict("${name}", {${members.join(", ")}})`, ...docstring(description)];
}

export function types(protocol: Protocol): string {
  const lines = [
    `# ${notice()}`,
    '"""The JSON that `docs/reference/protocol.md` describes. A call that is given one of these requests has a typed answer."""',
    "",
    "from collections.abc import Mapping, Sequence",
    "from typing import Any, Literal, NotRequired, TypeAlias, TypedDict",
    "",
    "from . import _project, _records",
  ];
  const declared = new Set<string>();
  for (const definition of inOrderOfUse(declarations(protocol))) {
    const { name, description, direction } = definition;
    if (definition.kind === "struct") lines.push("", ...typedDict(definition, declared));
    else lines.push("", `${name}: TypeAlias = ${annotation(aliased(definition), direction, declared)}`, ...docstring(description));
    declared.add(name);
  }
  return lines.join("\n");
}

const CALLS = {
  query: "Answers a console query.",
  command: "Carries out one batch of a console command. While the answer has `more`, pause briefly and send it again.",
};

function method(call: string, description: string, { operations }: Protocol): string[] {
  const signature = (request: string, answer: string) =>
    `    def ${call}(self, request: ${request}, *, now: int | None = None) -> ${answer}:`;
  const overload = (request: string, answer: string) => ["    @overload", `${signature(request, answer)} ...`];
  const typed = operations.filter((operation) => operation.call === call && operation.answer.kind !== "any");
  return [
    "",
    ...overload("dict[str, Any]", "dict[str, Any]"),
    ...typed.flatMap(({ request, answer }) => overload(`protocol.${request.name}`, typeText(answer, "answer", "protocol."))),
    ...overload("Mapping[str, Any]", "dict[str, Any]"),
    signature("Mapping[str, Any]", "Any"),
    ...docstring(description, "        "),
    `        return self._console("${call}", request, now)`,
  ];
}

export const consoleCalls = (protocol: Protocol): string =>
  [
    `# ${notice()}`,
    "# A TypedDict is a mapping too, so its overload overlaps the last one.",
    '# mypy: disable-error-code="overload-overlap"',
    "from collections.abc import Mapping",
    "from typing import Any, overload",
    "",
    "from . import protocol",
    "",
    "class Console:",
    '    """The console calls of `Pawl`. A plain dict is answered with a plain dict, and a typed request with its own type."""',
    ...Object.entries(CALLS).flatMap(([call, description]) => method(call, description, protocol)),
    "",
    "    def _console(self, call: str, request: Mapping[str, Any], now: int | None) -> dict[str, Any]:",
    "        raise NotImplementedError",
  ].join("\n");

export const constants = (protocol: Protocol): string =>
  [
    `# ${notice()}`,
    "from typing import Final",
    "",
    ...Object.entries(protocol.constants).map(([name, value]) => `${name}: Final = ${valueText(value)}`),
  ].join("\n");
