import { hasFormat, typeOfFormat } from "../../../runtime/values/formats.js";
import { compilePattern } from "../../../runtime/values/pattern.js";
import { checkPattern } from "../../schema/check-pattern.js";
import { inJavaScriptSyntax } from "../foreign-pattern.js";
import type { Field } from "./fields.js";
import { listedValues, type Merged, said, typeOf } from "./merge.js";
import { snakeWords } from "./names.js";

/** The gateway's keys have this many hexadecimal digits. */
const KEY_LENGTH = 32;
const SAMPLE_KEYS = ["0123456789abcdef".repeat(2), "fedcba9876543210".repeat(2)];
const BY_NAME = /(^| )idempoten(cy|ce|t)( (key|token|id))?$/;
/** These may as well only trace a request. */
const BY_DESCRIPTION = /(^| )(request id|(client|client request|request) token)$/;
const SAYS_SO = /idempoten|stores? keys|ignore the request if it has already|(prevent|avoid)s? duplicate/i;

/** Whether the API uses this field to recognise a request that is sent again. */
export function isIdempotencyKey({ name, in: place }: Field, merged: Merged): boolean {
  const words = snakeWords(name).join(" ");
  if (place === "path" || typeOf(merged) === "boolean" || listedValues(merged)) return false;
  return BY_NAME.test(words) || (BY_DESCRIPTION.test(words) && SAYS_SO.test(proseOf(merged)));
}

/** Why the API would refuse the gateway's keys. Completes "it ...". */
export function misfitOf(merged: Merged, { at }: Field): string | undefined {
  const [format, pattern] = [said(merged, "format"), said(merged, "pattern")];
  const stated = /(?:max\w*(?: length)?(?: of| is|:)?|up to|at most) (\d+) char/i.exec(proseOf(merged))?.[1];
  const [least, most] = [Number(said(merged, "minLength") ?? 0), Number(said(merged, "maxLength") ?? stated ?? Infinity)];
  if ((typeOf(merged) ?? "string") !== "string") return "is not text";
  if (most < KEY_LENGTH) return `takes at most ${most} characters`;
  if (least > KEY_LENGTH) return `takes at least ${least} characters`;
  const isUuid = /^(uuid\d?|guid)$/.test(String(format)) || /must be an? (valid )?(v4 )?[GU]UID/i.test(proseOf(merged));
  if (isUuid) return "must be a UUID";
  if (typeof format === "string" && typeOfFormat(format) && !SAMPLE_KEYS.every((key) => hasFormat(format, key)))
    return `must have the format ${format}`;
  const source = typeof pattern === "string" ? inJavaScriptSyntax(pattern) : "";
  const fits = checkPattern(source, at) || SAMPLE_KEYS.every((key) => compilePattern(source).test(key));
  return fits ? undefined : `must match ${pattern}`;
}

export const KEY_FORM = `${KEY_LENGTH} hexadecimal digits`;

function proseOf(merged: Merged): string {
  return String(said(merged, "description") ?? "");
}
