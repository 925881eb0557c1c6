import type { ExecutorContext, Reconciliation } from "./executor.js";
import type { Json, JsonObject } from "./json.js";

/** Environment variables. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** A service that carries out tools, as `toolc.yaml` names it. It holds no secret and no connection. */
export interface Backend {
  readonly name: string;
  /** Reads its variables, and throws a TypeError that names a missing one. Connects only when it is first called. */
  open(env: Environment): BackendClient;
}

/** One gateway's use of a backend. */
export interface BackendClient {
  /**
   * `values` are the input, and the fields that the binding supplies. Throws a `BackendError` wherever it can tell
   * what happened.
   */
  run(tool: BoundTool, values: JsonObject, ctx: ExecutorContext): Promise<unknown>;
  /** As an executor's, for a backend that is the application's own code. */
  check?(tool: BoundTool, values: JsonObject, ctx: ExecutorContext): Promise<void>;
  reconcile?(tool: BoundTool, values: JsonObject, ctx: ExecutorContext): Promise<Reconciliation<unknown>>;
  close(): Promise<void>;
}

/** The same object for all of a tool's calls. */
export interface BoundTool {
  readonly backend: Binding;
  /** The newest, whose form the values have. */
  readonly version: number;
  readonly idempotency: { readonly class: string };
  readonly timeoutMs: number;
  readonly result?: { readonly check?: boolean };
  /** The media types that `ctx.attach` takes. */
  readonly attachments?: readonly string[];
}

/** A contract's `backend`. It has `request` for an HTTP backend, and `tool` for any other. */
export interface Binding {
  name: string;
  /** Such as `POST /payments/{payment_id}/refunds`. */
  request?: string;
  /** Of the request's body. Default: JSON. The compiler fills it in wherever fields go to the body. */
  contentType?: string;
  accept?: string;
  tool?: string;
  fields?: Record<string, FieldBinding>;
}

export const FIELD_PLACES = ["path", "query", "header", "cookie", "body", "whole-body"] as const;

/** OpenAPI's styles, Swagger's `tsv`, and JSON text. */
export const FIELD_STYLES = [
  "form",
  "simple",
  "label",
  "matrix",
  "spaceDelimited",
  "pipeDelimited",
  "tabDelimited",
  "deepObject",
  "json",
] as const;

/** How one field travels. One with `from` or `value` is not in the input, so the model never sees it. */
export interface FieldBinding {
  /** Default: the path if it names the field, the query for GET, HEAD and DELETE, and otherwise the body. */
  in?: (typeof FIELD_PLACES)[number];
  /** What the backend calls it. */
  name?: string;
  style?: (typeof FIELD_STYLES)[number];
  explode?: boolean;
  /** Of its part of a multipart body. */
  contentType?: string;
  /** Its text is the content of a file, as it is or in base64. */
  file?: "text" | "base64";
  /** `idempotencyKey`, `idempotencyUuid`, or `context.` and a path. */
  from?: string;
  value?: Json;
}

export const FROM_KEY = "idempotencyKey";
/** The same key in the form of a UUID. */
export const FROM_UUID = "idempotencyUuid";
export const FROM_CONTEXT = "context.";

export function isFromKey({ from }: FieldBinding): boolean {
  return from === FROM_KEY || from === FROM_UUID;
}

/** A key's 32 hexadecimal digits as a UUID of version 4, which is the one that APIs ask for. */
export function asUuid(key: string): string {
  return key.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12})$/, "$1-$2-4$3-8$4-$5");
}
