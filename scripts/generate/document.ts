// What the protocol crate's `schema` example prints.

export type Json = null | boolean | number | string | Json[] | { [name: string]: Json };

/** The part of JSON Schema that schemars writes for the protocol. `true` is any value. */
export type Schema = true | SchemaObject;

export interface SchemaObject {
  description?: string;
  $ref?: string;
  type?: string | string[];
  const?: Json;
  enum?: Json[];
  oneOf?: SchemaObject[];
  anyOf?: SchemaObject[];
  allOf?: SchemaObject[];
  items?: Schema;
  prefixItems?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
  patternProperties?: Record<string, Schema>;
}

export interface Setting {
  key: string;
  type: string;
  default: Json;
  range: string;
  alias: string;
  description: string;
}

export interface Document {
  calls: { call: string; request: Schema; answer?: Schema }[];
  consoleRequest: SchemaObject;
  operations: { op: string; call: "query" | "command"; needsSync: boolean; request: SchemaObject; answer: Schema }[];
  requestTypes: Record<string, SchemaObject>;
  answerTypes: Record<string, SchemaObject>;
  constants: Record<string, Json>;
  agentTools: Json[];
  settings: Setting[];
}
