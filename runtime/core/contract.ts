import type { Binding } from "./backend.js";
import type { Json } from "./json.js";

export const IDEMPOTENCY_CLASSES = [
  "read_only",
  "idempotent_write",
  "repeatable_write",
  "non_idempotent_write",
] as const;
export type IdempotencyClass = (typeof IDEMPOTENCY_CLASSES)[number];

export const SCOPES = ["call", "task", "conversation", "principal"] as const;
export type Scope = (typeof SCOPES)[number];

export const ERROR_KINDS = [
  "INVALID_ARGUMENT",
  "NOT_AUTHORIZED",
  "RESOURCE_NOT_FOUND",
  "CONFLICT",
  "TEMPORARY_UNAVAILABLE",
] as const;
export type ErrorKind = (typeof ERROR_KINDS)[number];

/** How a tool may run, with the contract's defaults filled in. */
export interface ToolPolicy {
  idempotency: Idempotency;
  dependsOn: Dependency[];
  parallel: boolean;
  approval: "none" | "required";
  timeoutMs: number;
  attempts: number;
  errors: DeclaredError[];
  /** The media types that `ctx.attach` takes, such as `image/*`. Absent: none. */
  attachments?: string[];
  result?: ResultPolicy;
  backend?: Binding;
}

export const OVERFLOWS = ["cut", "refuse"] as const;

/** How much of a result the model gets. */
export interface ResultPolicy {
  /** Default: the gateway's `limits.resultBytes`. */
  maxBytes?: number;
  /** Default: `cut`. */
  overflow?: (typeof OVERFLOWS)[number];
  /** With false, the output schema only describes. */
  check?: boolean;
}

export interface Idempotency {
  class: IdempotencyClass;
  /** Always `task`, unless the class is `non_idempotent_write`. */
  scope: Scope;
  /** Paths into the input. */
  key?: string[];
  statusTool?: string;
  /** The backend honours `ctx.idempotencyKey`, so a non-idempotent write may be sent again under it. */
  resend?: true;
  /** The class is a guess, such as `toolc import` makes from a name. */
  assumed?: true;
}

export interface Dependency {
  /** Any one of these satisfies the dependency. */
  tools: string[];
  /** One of them must have succeeded in this conversation. Otherwise this only orders a turn. */
  required: boolean;
}

export interface DeclaredError {
  code: string;
  kind: ErrorKind;
  message: string;
  /** Absent: the error is terminal. */
  repair?: string;
  stop?: true;
  /** The HTTP status with which a backend gives it. */
  status?: number;
}

export interface Example {
  /** What a user says to get this call. It makes the example a case of `toolc eval`, which no model is shown. */
  ask?: string;
  input: Json;
  output?: Json;
}

/** One step from the previous version to this one. Fields are paths. */
export type Change = { in: "input" | "output" } & (
  | { step: "rename"; from: string; to: string }
  | { step: "set"; field: string; value: Json }
  | { step: "map"; field: string; values: { from: Json; to: Json }[] }
  | { step: "drop" | "convert" | "narrow"; field: string }
);

/** Whether the gateway may make another attempt by itself. */
export function isRetried({ class: kind, resend }: Idempotency): boolean {
  return kind === "read_only" || kind === "idempotent_write" || resend === true;
}
