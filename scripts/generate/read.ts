// Reads the document's JSON Schemas into the model. A shape that the model lacks is an error, never a guess.

import { isDeepStrictEqual } from "node:util";
import type { Document, Json, Schema, SchemaObject } from "./document.ts";
import {
  type Definition,
  type Direction,
  declarations,
  type Field,
  type Protocol,
  type Struct,
  type Type,
  union,
  withoutNull,
} from "./model.ts";
import { pascalCase } from "./text.ts";

/** In Rust these are maps of any values, as other fields are, so only the name says that they hold settings. */
const SETTINGS_FIELDS = ["settings", "watch"];

const describe = (schema: Schema) => (schema === true ? "" : (schema.description ?? "").replace(/\s*\n\s*/g, " "));

const wordsOf = (schema: SchemaObject): Json[] | undefined => (schema.const === undefined ? schema.enum : [schema.const]);

function unsupported(what: string, schema: Schema): never {
  throw new Error(`scripts/generate/read.ts cannot read ${what}: ${JSON.stringify(schema)}`);
}

function asSettings(type: Type): Type {
  if (type.kind === "union") return union(type.members.map(asSettings));
  return type.kind === "map" && type.item.kind === "any" ? { kind: "settings" } : type;
}

/** Reads the schemas of one direction. */
class Reader {
  readonly #direction: Direction;
  readonly #renamed: Map<string, string>;

  constructor(direction: Direction, renamed = new Map<string, string>()) {
    this.#direction = direction;
    this.#renamed = renamed;
  }

  type(schema: Schema): Type {
    if (schema === true) return { kind: "any" };
    if (schema.properties || schema.allOf) return unsupported("an object that has no name", schema);
    if (schema.$ref) return { kind: "named", name: this.#name(schema.$ref.replace("#/$defs/", "")) };
    const words = wordsOf(schema);
    if (words) return union(words.map((value) => (value === null ? { kind: "null" } : { kind: "literal", value })));
    const members = schema.anyOf ?? schema.oneOf;
    if (members) return union(members.map((member) => this.type(member)));
    if (!schema.type) return { kind: "any" };
    return union([schema.type].flat().map((name) => this.#basicType(name, schema)));
  }

  struct(name: string, schema: SchemaObject, base?: Struct, tag?: Struct["tag"]): Struct {
    if (schema.$ref || schema.oneOf || schema.anyOf || schema.allOf) return unsupported(`${name} as a struct`, schema);
    const properties = Object.entries(schema.properties ?? {}).filter(([field]) => field !== tag?.name);
    const fields = properties.map(([field, type]) => this.#field(field, type, schema.required ?? []));
    const isOpen = Boolean(schema.additionalProperties);
    return { kind: "struct", name, description: describe(schema), direction: this.#direction, base, tag, fields, isOpen };
  }

  definition(original: string, schema: SchemaObject): Definition {
    const name = this.#name(original);
    const named = { name, description: describe(schema), direction: this.#direction };
    const { oneOf: cases, ...shared } = schema;

    const choices = cases ?? [{ ...schema, description: "" }];
    if (choices.every(wordsOf)) {
      const described = choices.flatMap((choice) => (wordsOf(choice) ?? []).map((value) => ({ value, description: describe(choice) })));
      return { kind: "choice", ...named, cases: described };
    }
    if (cases) {
      const description = `What every \`${name}\` may carry.`;
      const base = shared.properties && this.struct(`${name}Base`, { ...shared, description });
      return { kind: "variants", ...named, base, cases: cases.map((variant) => this.#variant(name, variant, base)) };
    }
    const isStruct = schema.properties || (schema.type === "object" && !schema.additionalProperties && !schema.patternProperties);
    return isStruct ? this.struct(name, schema) : { kind: "alias", ...named, type: this.type(schema) };
  }

  #name(original: string): string {
    return this.#renamed.get(original) ?? original;
  }

  #basicType(name: string, schema: SchemaObject): Type {
    switch (name) {
      case "null":
      case "string":
      case "integer":
      case "number":
      case "boolean":
        return { kind: name };
      case "array":
        if (schema.prefixItems) return { kind: "tuple", members: schema.prefixItems.map((item) => this.type(item)) };
        return { kind: "list", item: this.type(schema.items ?? true) };
      case "object":
        return { kind: "map", item: this.type(schema.additionalProperties || Object.values(schema.patternProperties ?? {})[0] || true) };
      default:
        return unsupported(`the type ${name}`, schema);
    }
  }

  #field(name: string, schema: Schema, required: string[]): Field {
    const type = SETTINGS_FIELDS.includes(name) ? asSettings(this.type(schema)) : this.type(schema);
    const isRequired = required.includes(name);
    // An answer leaves a field out in place of writing `null`.
    const isNeverNull = this.#direction === "answer" && !isRequired;
    return { name, description: describe(schema), type: isNeverNull ? withoutNull(type) : type, isRequired };
  }

  #variant(parent: string, schema: SchemaObject, base: Struct | undefined): Struct {
    for (const [name, field] of Object.entries(schema.properties ?? {})) {
      if (field === true || typeof field.const !== "string") continue;
      return this.struct(pascalCase(field.const) + parent, schema, base, { name, value: field.const });
    }
    return unsupported(`a case of ${parent} that has no tag`, schema);
  }
}

/** The types that go both ways and differ, or hold one that does. As requests they get a name of their own. */
function renamedRequests({ requestTypes, answerTypes }: Document): Map<string, string> {
  const differs = (name: string, seen: string[]): boolean => {
    if (!isDeepStrictEqual(requestTypes[name], answerTypes[name])) return true;
    const held = [...JSON.stringify(requestTypes[name]).matchAll(/"#\/\$defs\/([^"]+)"/g)].map(([, other = ""]) => other);
    return held.some((other) => !seen.includes(other) && differs(other, [...seen, other]));
  };
  const names = Object.keys(requestTypes).filter((name) => name in answerTypes && differs(name, [name]));
  return new Map(names.map((name) => [name, `${name}Input`]));
}

function refuseSharedNames(protocol: Protocol): void {
  const names = declarations(protocol).map(({ name }) => name);
  const shared = names.find((name, index) => names.indexOf(name) !== index);
  if (shared) throw new Error(`two types would be named ${shared}; rename one in the protocol crate`);
}

export function readProtocol(document: Document): Protocol {
  const renamed = renamedRequests(document);
  const requests = new Reader("request", renamed);
  const answers = new Reader("answer");
  const consoleBase = requests.struct("RequestBase", { ...document.consoleRequest, description: "What any console request may carry." });
  const answerTypes = Object.entries(document.answerTypes).filter(([name]) => renamed.has(name) || !(name in document.requestTypes));
  const protocol: Protocol = {
    calls: document.calls.map(({ call, request, answer }) => ({
      call,
      request: requests.type(request),
      answer: answer && answers.type(answer),
    })),
    consoleBase,
    operations: document.operations.map(({ op, call, needsSync, request, answer }) => ({
      op,
      call,
      needsSync,
      request: requests.struct(`${pascalCase(op)}Request`, request, consoleBase, { name: "op", value: op }),
      answer: answers.type(answer),
    })),
    definitions: [
      ...Object.entries(document.requestTypes).map(([name, schema]) => requests.definition(name, schema)),
      ...answerTypes.map(([name, schema]) => answers.definition(name, schema)),
    ],
    constants: { ...document.constants, NEEDS_SYNC: document.operations.filter(({ needsSync }) => needsSync).map(({ op }) => op) },
  };
  refuseSharedNames(protocol);
  return protocol;
}
