import type { AnyExecutor } from "../../gateway/tools/catalogue.js";
import type { Exchange } from "../scenario/leaks.js";
import type { Sandbox, SandboxCase, SuccessCase } from "./sandbox.js";
import { examplesOf, type Subject } from "./subject.js";

/** A tool that has opted in. */
export interface Sandboxed {
  subject: Subject;
  sandbox: Sandbox;
  executor: AnyExecutor;
  /** Values from all the sandboxes and examples: the secret that one tool is sent, another may look up. */
  known: readonly Exchange[];
}

export function successesOf({ sandbox, subject }: Sandboxed): readonly SuccessCase[] {
  return sandbox.succeeds ?? examplesOf(subject.newest).map((input) => ({ input }));
}

export function failuresOf({ sandbox }: Sandboxed): [code: string, given: SandboxCase][] {
  return Object.entries(sandbox.fails ?? {}).filter((entry): entry is [string, SandboxCase] => !!entry[1]);
}

/** Whether a call needs no world or principal of its own, and so can be made in another's. */
export function isPlain({ input, arrange, principal }: SandboxCase): boolean {
  return typeof input !== "function" && !arrange && !principal;
}
