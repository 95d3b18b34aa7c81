// The component's store is synchronous and sockets are not, so a worker thread does the talking while this one sleeps.

import type { MessagePort, Worker } from "node:worker_threads";
import { messageOf, PawlError } from "../../binding/error.js";
import type { Address } from "./address.js";
import type { Reply, Request, Row, Setup } from "./messages.js";

/** The worker keeps to a request's limits by itself, so this much more passes only if it is dead. */
const GRACE_MS = 5000;

const shared = new Map<string, Thread>();

function startWorker(setup: Setup): Worker {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  // pg would fill gaps in the address from variables such as `PGOPTIONS`, and a worker refuses many of the program's flags.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(PG|NODE_OPTIONS$)/.test(name)));
  try {
    return new Worker(new URL("./worker.js", import.meta.url), { workerData: setup, transferList: [setup.port], env, execArgv: [] });
  } catch (error) {
    throw new PawlError("store", `${setup.address.name}: a worker thread cannot be started: ${messageOf(error)}`, { cause: error });
  }
}

/** One for each address, shared by a process's stores. It starts on first use, and never keeps the process alive. */
export class Thread {
  readonly #address: Address;
  #users = 0;
  #running: { worker: Worker; port: MessagePort; signal: Int32Array } | undefined;

  private constructor(address: Address) {
    this.#address = address;
  }

  /** Call `leave` once for each `join`. */
  static join(address: Address): Thread {
    const key = JSON.stringify(address);
    const thread = shared.get(key) ?? new Thread(address);
    shared.set(key, thread);
    thread.#users++;
    return thread;
  }

  leave(): void {
    if (--this.#users > 0) return;
    shared.delete(JSON.stringify(this.#address));
    this.#stop();
  }

  ask(request: Request): Row[][] {
    const { name } = this.#address;
    if (!this.#running) this.#start();
    this.#running?.port.postMessage(request);
    // A connection that turns out to be dead is replaced, and the statements are sent again.
    const reply = this.#receive(2 * request.limitMs + (request.connectMs ?? 0));
    if ("rows" in reply) return reply.rows;
    if (reply.isConflict) throw new PawlError("busy", `${name} is locked by another process`);
    throw new PawlError("store", `${name}: ${reply.failure}`);
  }

  #start(): void {
    const { MessageChannel } = process.getBuiltinModule("node:worker_threads");
    const { port1, port2 } = new MessageChannel();
    const setup: Setup = { address: this.#address, port: port2, signal: new Int32Array(new SharedArrayBuffer(4)) };
    const worker = startWorker(setup);
    const forget = () => this.#running?.worker === worker && this.#stop();
    worker.on("error", forget).on("exit", forget).unref();
    this.#running = { worker, port: port1, signal: setup.signal };
    const started = this.#receive(0);
    if ("rows" in started) return;
    this.#stop();
    throw new PawlError("store", `${this.#address.name}: ${started.failure}`);
  }

  #receive(limitMs: number): Reply {
    const { receiveMessageOnPort } = process.getBuiltinModule("node:worker_threads");
    const deadline = performance.now() + limitMs + GRACE_MS;
    while (this.#running && performance.now() < deadline) {
      const { port, signal } = this.#running;
      Atomics.wait(signal, 0, 0, deadline - performance.now());
      Atomics.store(signal, 0, 0);
      const received = receiveMessageOnPort(port);
      if (received) return received.message;
    }
    this.#stop();
    return { failure: "pawl's worker thread does not answer" };
  }

  /** The worker's connections end with it. */
  #stop(): void {
    this.#running?.port.close();
    this.#running?.worker.terminate();
    this.#running = undefined;
  }
}
