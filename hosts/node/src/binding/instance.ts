// The one module that touches the bindings that jco generated.

import { readFileSync } from "node:fs";
import type { Watch } from "../../component/interfaces/pawl-core-guard.js";
import { type ImportObject, instantiate } from "../../component/pawl.js";
import type { Tables } from "../store/store.js";
import { messageOf, PawlError } from "./error.js";
import type { Channel, Verdict } from "./protocol.js";

type Root = ReturnType<typeof instantiate>;

/** The calls that use the store, by their names in a recording. */
export const CALLS = {
  "evaluate-turn": { access: "write", of: (root: Root) => root.turns.evaluateTurn },
  "select-experiences": { access: "read", of: (root: Root) => root.experiences.selectExperiences },
  handle: { access: "write", of: (root: Root) => root.session.handle },
  plan: { access: "read", of: (root: Root) => root.session.plan },
  "next-job": { access: "write", of: (root: Root) => root.jobs.nextJob },
  "complete-job": { access: "write", of: (root: Root) => root.jobs.completeJob },
  query: { access: "read", of: (root: Root) => root.console.query },
  command: { access: "write", of: (root: Root) => root.console.command },
} as const;

export type CallName = keyof typeof CALLS;
type Signature<Name extends CallName> = ReturnType<(typeof CALLS)[Name]["of"]>;
export type Input<Name extends CallName> = Parameters<Signature<Name>>[0];
export type Output<Name extends CallName> = ReturnType<Signature<Name>>;

/** The component's detector of one response. */
export interface Detector {
  feedChunk(channel: Channel, text: string): Verdict | undefined;
  drop(): void;
}

const modules = new Map<string, WebAssembly.Module>();

function compiled(name: string): WebAssembly.Module {
  const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(new URL(`../../component/${name}`, import.meta.url)));
  modules.set(name, module);
  return module;
}

/** The component, instantiated on first use and again after a trap. */
export class Instance {
  #root: Root | undefined;
  #memory: WebAssembly.Memory | undefined;
  #tables: Tables | undefined;
  #storeFault: unknown;

  /** Runs a call over `tables`. If they fail, their error is thrown in place of the component's report of it. */
  call<Name extends CallName>(name: Name, input: Input<Name>, now: number, tables: Tables): Output<Name> {
    if (!Number.isSafeInteger(now) || now < 0) throw new PawlError("invalid", `the time must be whole Unix milliseconds, not ${now}`);
    const root = this.#instantiated();
    const run = CALLS[name].of(root) as (input: unknown, now: bigint) => Output<Name>;
    this.#tables = tables;
    try {
      const output = this.#enter(root, () => run(input, BigInt(now)));
      if (!this.#storeFault) return output;
    } catch (error) {
      if (!this.#storeFault) throw error;
    } finally {
      this.#tables = undefined;
    }
    const fault = this.#storeFault;
    this.#storeFault = undefined;
    throw fault;
  }

  openWatch(settings: string): Detector {
    const root = this.#instantiated();
    const watch: Watch = this.#enter(root, () => root.guard.Watch.open(settings));
    return {
      feedChunk: (channel, text) => this.#enter(root, () => watch.feedChunk(channel, text)),
      drop: () => {
        if (root === this.#root) this.#enter(root, () => watch[Symbol.dispose]());
      },
    };
  }

  /** Frees the instance's memory, and its watches with it. */
  discard(): void {
    this.#root = undefined;
    this.#memory = undefined;
  }

  get memoryBytes(): number {
    return this.#memory?.buffer.byteLength ?? 0;
  }

  #instantiated(): Root {
    if (this.#root) return this.#root;
    const store: ImportObject["pawl:core/store@1.0.0"] = {
      get: (key) => this.#ask((tables) => tables.getMany([key])[0]),
      getMany: (keys) => this.#ask((tables) => tables.getMany(keys)),
      scan: (prefix, after, limit) => this.#ask((tables) => tables.scan(prefix, after, limit)),
      write: (changes) => this.#ask((tables) => tables.write(changes)),
    };
    // jco declares the import with its version, and looks it up without.
    const imports = { "pawl:core/store@1.0.0": store, "pawl:core/store": store };
    this.#root = instantiate(compiled, imports, (module, coreImports) => {
      const core = new WebAssembly.Instance(module, coreImports);
      this.#memory ??= Object.values(core.exports).find((value) => value instanceof WebAssembly.Memory);
      return core;
    });
    return this.#root;
  }

  #ask<T>(question: (tables: Tables) => T): T {
    try {
      // The transaction is lost with the first fault.
      if (this.#storeFault) throw this.#storeFault;
      if (!this.#tables) throw new PawlError("store", "the component used the store outside a transaction");
      return question(this.#tables);
    } catch (error) {
      this.#storeFault = error;
      // jco turns a payload into the WIT's error.
      throw Object.assign(new Error(), { payload: { tag: "failed", val: messageOf(error) } });
    }
  }

  #enter<T>(root: Root, call: () => T): T {
    if (root !== this.#root) throw new PawlError("trap", "this watch ended with its instance of the component");
    try {
      return call();
    } catch (error) {
      if (root._util.isComponentError(error)) {
        const { kind, message } = error.payload as { kind: string; message: string };
        throw new PawlError(kind, message);
      }
      // An argument of the wrong type is refused while it is being copied in, which leaves the instance as unsound as a trap does.
      this.discard();
      if (error instanceof TypeError) throw new PawlError("invalid", `an argument has the wrong type: ${error.message}`, { cause: error });
      throw new PawlError("trap", `the component trapped: ${messageOf(error)}`, { cause: error });
    }
  }
}
