import { asUuid, FROM_KEY, FROM_UUID } from "../../../runtime/core/backend.js";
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

/** The `from` whose form of key the API takes, or else why it takes neither. That completes "it ...". */
export function keySourceOf(merged: Merged, field: Field): { from: string } | { misfit: string } {
  const isUuid =
    /^(uuid\d?|guid)$/.test(String(said(merged, "format"))) ||
    /must be an? (valid )?(v4 )?[GU]UID/i.test(proseOf(merged));
  const misfit = isUuid ? "must be a UUID" : misfitOf(SAMPLE_KEYS, merged, field);
  if (!misfit) return { from: FROM_KEY };
  return misfitOf(SAMPLE_KEYS.map(asUuid), merged, field) ? { misfit } : { from: FROM_UUID };
}

function misfitOf(keys: readonly string[], merged: Merged, { at }: Field): string | undefined {
  const length = (keys[0] as string).length;
  const [format, pattern] = [said(merged, "format"), said(merged, "pattern")];
  const stated = /(?:max\w*(?: length)?(?: of| is|:)?|up to|at most) (\d+) char/i.exec(proseOf(merged))?.[1];
  const [least, most] = [
    Number(said(merged, "minLength") ?? 0),
    Number(said(merged, "maxLength") ?? stated ?? Infinity),
  ];
  if ((typeOf(merged) ?? "string") !== "string") return "is not text";
  if (most < length) return `takes at most ${most} characters`;
  if (least > length) return `takes at least ${least} characters`;
  if (typeof format === "string" && typeOfFormat(format) && !keys.every((key) => hasFormat(format, key)))
    return `must have the format ${format}`;
  const source = typeof pattern === "string" ? inJavaScriptSyntax(pattern) : "";
  const fits = checkPattern(source, at) || keys.every((key) => compilePattern(source).test(key));
  return fits ? undefined : `must match ${pattern}`;
}

export const KEY_FORM = `${KEY_LENGTH} hexadecimal digits, or a UUID`;

function proseOf(merged: Merged): string {
  return String(said(merged, "description") ?? "");
}
