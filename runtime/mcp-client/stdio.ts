import type { ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/client/stdio";
import { descendantsOf, signalAll } from "./processes.js";

/** Enough that a credential which is cut in two at the start lies outside what is quoted. */
const KEPT_STDERR = 16_384;
/** Time to read what a server wrote before it ended. */
const DRAIN_MS = 100;

const running = new Set<ChildProcess>();

function stopAll(): void {
  for (const child of running) child.kill();
}

/** The SDK's transport, with a child that neither keeps this process alive nor outlives it. */
export class ChildTransport extends StdioClientTransport {
  /** The end of what the server has written to its stderr. */
  log = "";
  /** How the server ended, once it has. */
  ending: string | undefined;
  #child: ChildProcess | undefined;
  #ended: Promise<void> | undefined;
  /** The server's own processes that have been told to end. */
  readonly #signalled = new Set<number>();
  readonly #showsStderr: boolean;

  constructor(server: StdioServerParameters, showsStderr = false) {
    super({ ...server, stderr: "pipe" });
    this.#showsStderr = showsStderr;
  }

  override start(): Promise<void> {
    const started = super.start();
    // The SDK has no other way to the process.
    const child = Reflect.get(this, "_process") as ChildProcess | undefined;
    if (child?.pid !== undefined) this.#watch(child);
    return started;
  }

  /** Resolves once the server has ended. */
  override async close(): Promise<void> {
    this.#child?.ref();
    await super.close();
    await this.#ended;
    signalAll(this.#signalled, "SIGKILL");
    this.#signalled.clear();
  }

  #watch(child: ChildProcess): void {
    const pipes = [child.stdin, child.stdout, child.stderr] as Socket[];
    this.#child = child;
    // Under `npx` or a shell the server is a grandchild, which a signal to the child would not reach.
    const kill = child.kill.bind(child);
    child.kill = (signal): boolean => {
      const others = this.ending ? [] : descendantsOf(child.pid as number);
      for (const pid of others) this.#signalled.add(pid);
      signalAll(others, signal);
      return kill(signal);
    };
    const decoder = new TextDecoder();
    this.stderr?.on("data", (chunk: Uint8Array) => {
      if (this.#showsStderr) process.stderr.write(chunk);
      this.log = (this.log + decoder.decode(chunk, { stream: true })).slice(-KEPT_STDERR);
    });
    // While a request waits for its answer, its timer keeps this process alive.
    for (const handle of [child, ...pipes]) handle.unref();
    if (running.size === 0) process.on("exit", stopAll);
    running.add(child);
    this.#ended = new Promise((resolve) => child.once("close", () => resolve()));
    child.once("exit", (code, signal) => {
      this.ending = signal ? `was ended by ${signal}` : `ended with the exit code ${code}`;
      running.delete(child);
      if (running.size === 0) process.off("exit", stopAll);
      // A process that the server started may hold the pipes, and the SDK waits for them.
      const timer = setTimeout(() => {
        for (const pipe of pipes) pipe.destroy();
      }, DRAIN_MS);
      child.once("close", () => clearTimeout(timer));
    });
  }
}
