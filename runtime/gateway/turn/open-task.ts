import type { Session } from "../state/session.js";
import { Dispatcher } from "./dispatcher.js";
import { SingleCalls } from "./single-calls.js";

/** A session with what runs its calls. */
export interface OpenTask {
  readonly session: Session;
  readonly dispatcher: Dispatcher;
  readonly singleCalls: SingleCalls;
}

/** By task. Kept apart, so that the public object shows only its documented members. */
export const OPEN_TASKS = new WeakMap<object, OpenTask>();

export function toOpenTask(session: Session): OpenTask {
  const dispatcher = new Dispatcher(session);
  return { session, dispatcher, singleCalls: new SingleCalls(dispatcher) };
}

export function openTaskOf(task: object): OpenTask {
  const open = OPEN_TASKS.get(task);
  if (!open) throw new TypeError("This is not a task. Pass the object that `await gateway.task()` returned.");
  return open;
}
