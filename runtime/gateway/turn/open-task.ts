import { isObject } from "../../core/json.js";
import type { Session } from "../state/session.js";
import { Dispatcher } from "./dispatcher.js";
import { SingleCalls } from "./single-calls.js";

/** A session with what runs its calls. */
export interface OpenTask {
  readonly session: Session;
  readonly dispatcher: Dispatcher;
  readonly singleCalls: SingleCalls;
}

/**
 * Holds a public task's `OpenTask` out of sight, so that it shows only its documented members. In a WeakMap, every
 * session would outlive its task by a garbage collection.
 */
export class TaskHandle {
  readonly #open: OpenTask;

  constructor(open: OpenTask) {
    this.#open = open;
  }

  /** Undefined for anything but a task. */
  static find(task: unknown): OpenTask | undefined {
    return isObject(task) && #open in task ? task.#open : undefined;
  }
}

export function toOpenTask(session: Session): OpenTask {
  const dispatcher = new Dispatcher(session);
  return { session, dispatcher, singleCalls: new SingleCalls(dispatcher) };
}

export function openTaskOf(task: object): OpenTask {
  const open = TaskHandle.find(task);
  if (!open) throw new TypeError("This is not a task. Pass the object that `await gateway.task()` returned.");
  return open;
}
