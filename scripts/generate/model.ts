// The protocol in the few shapes that every printer knows.

import type { Json } from "./document.ts";

export type Type =
  | { kind: "any" | "null" | "string" | "integer" | "number" | "boolean" }
  /** Values by the name of their setting. */
  | { kind: "settings" }
  | { kind: "literal"; value: Json }
  | { kind: "named"; name: string }
  | { kind: "list" | "map"; item: Type }
  | { kind: "tuple" | "union"; members: Type[] };

export interface Field {
  name: string;
  description: string;
  type: Type;
  isRequired: boolean;
}

export type Direction = "request" | "answer";

interface Named {
  name: string;
  description: string;
  direction: Direction;
}

export interface Struct extends Named {
  kind: "struct";
  /** A struct whose fields it has too. */
  base?: Struct;
  /** The field that tells it from its siblings. */
  tag?: { name: string; value: Json };
  fields: Field[];
  /** Whether it may have further fields. */
  isOpen: boolean;
}

/** One of several structs, which may share a base. */
export interface Variants extends Named {
  kind: "variants";
  base?: Struct;
  cases: Struct[];
}

/** One of several words. */
export interface Choice extends Named {
  kind: "choice";
  cases: { value: Json; description: string }[];
}

export interface Alias extends Named {
  kind: "alias";
  type: Type;
}

export type Definition = Struct | Variants | Choice | Alias;

export interface Operation {
  op: string;
  call: "query" | "command";
  needsSync: boolean;
  request: Struct;
  answer: Type;
}

export interface Protocol {
  calls: { call: string; request: Type; answer?: Type }[];
  /** What any console request may carry. */
  consoleBase: Struct;
  operations: Operation[];
  definitions: Definition[];
  constants: Record<string, Json>;
}

export const union = (members: Type[]): Type => (members.length === 1 && members[0] ? members[0] : { kind: "union", members });

export const withoutNull = (type: Type): Type =>
  type.kind === "union" ? union(type.members.filter((member) => member.kind !== "null")) : type;

/** A struct's own fields, with its tag at their head. */
export function fieldsOf({ tag, fields }: Struct): Field[] {
  if (!tag) return fields;
  return [{ name: tag.name, description: "", type: { kind: "literal", value: tag.value }, isRequired: true }, ...fields];
}

/** Everything that gets a name in a programming language. Bases and cases come before what is made of them. */
export function declarations({ definitions, consoleBase, operations }: Protocol): Definition[] {
  const withParts = (definition: Definition): Definition[] =>
    definition.kind === "variants" ? [...(definition.base ? [definition.base] : []), ...definition.cases, definition] : [definition];
  return [...definitions.flatMap(withParts), consoleBase, ...operations.map(({ request }) => request)];
}

/** The type that a definition other than a struct is another name for. */
export function aliased(definition: Variants | Choice | Alias): Type {
  if (definition.kind === "alias") return definition.type;
  if (definition.kind === "choice") return union(definition.cases.map(({ value }) => ({ kind: "literal", value })));
  return union(definition.cases.map(({ name }) => ({ kind: "named", name })));
}
