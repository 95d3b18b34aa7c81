// The page shares the npm package's generated types. Only a type checker reads this file.

export type * from "../../node/src/generated/protocol.js";
