export { PawlError } from "./binding/error.js";
export { Pawl, type PawlOptions } from "./binding/pawl.js";
export type * from "./binding/protocol.js";
export { type Difference, type Replay, replay } from "./binding/replay.js";
export type { Watch } from "./binding/watch.js";
// DeepSeek Harness mounts a plugin by its package's name.
export { apply, inject, name } from "./dsh/index.js";
export { isOff } from "./machine/environment.js";
export { projectAt, projectOf } from "./machine/project.js";
export { MemoryStore } from "./store/memory.js";
export { PostgresStore } from "./store/postgres/store.js";
export { SqliteStore } from "./store/sqlite.js";
export type { Access, Change, Entry, Store } from "./store/store.js";
