import { asUuid, FROM_KEY, FROM_UUID } from "../../../runtime/core/backend.js";
import { hasFormat, typeOfFormat } from "../../../runtime/values/formats.js";
import { compilePattern } from "../../../runtime/values/pattern.js";
import { checkPattern } from "../../schema/check-pattern.js";
import { asText } from "../as-text.js";
import { inJavaScriptSyntax } from "../foreign-pattern.js";
import { textAt } from "./description.js";
import type { Field } from "./fields.js";
import { listedValues, type Merged, type Merger, said, typeOf } from "./merge.js";
import { snakeWords } from "./names.js";
import { type Operation, reads } from "./operations.js";

/** The gateway's keys have this many hexadecimal digits. */
const KEY_LENGTH = 32;
const SAMPLE_KEYS = ["0123456789abcdef".repeat(2), "fedcba9876543210".repeat(2)];
const BY_NAME = /(^| )idempoten(cy|ce|t)( (key|token|id))?$/;
/** These may as well only trace a request. */
const BY_DESCRIPTION = /(^| )(request id|(client|client request|request) token)$/;
const SAYS_SO = /idempoten|stores? keys|ignore the request if it has already|(prevent|avoid)s? duplicate/i;
/** A key that is described with one of these is too weak to send a write twice. */
const DISCLAIMS =
  /\b(ignor(ed|es)|deprecated|obsolete|un(supported|used|implemented)|no (effect|longer|guarantee)|future use|best.effort|(tracing|logging|correlation|informational)( purposes)? only|only (used )?for (tracing|logging|correlation))|(\bnot|n't|\bnever|\bno) (\w+ ){0,2}(support|implement|honou?r|enforc|guarantee|check|used|prevent|de-?dup|make|idempoten)/i;
/** Outside a header, any other word before the name says whose key it is: `payment_idempotency_key`. */
const OWN_NAME = /^((x|client|request) )*idempoten/;
const OTHERS_NAME = /\b(orig(inal)?|prev(ious)?|prior|parent|related|source|target|existing|old)\b/;
const OTHERS_PROSE =
  /\b(of|from|identif\w+) (the|an?) ((original|previous|earlier|prior|existing)\b(?! (response|result))|(\w+ ){1,2}to (be )?(cancel|refund|void|revers|delet|captur|look|retriev|fetch))|\b(key|token|id)\W* ((that|which) was|previously|originally) (used|sent|given|supplied|provided)/i;
const LOOKS_UP = /\bby (the |its |their |an? )?(idempoten|request id|client token)/;

export interface Key {
  field: Field;
  /** Its name says what it is, and nothing takes that back. */
  isSure: boolean;
}

/** The one field by which the API recognises this very request when it is sent again. */
export function keyOf(operation: Operation, fields: readonly Field[], merger: Merger): Key | undefined {
  // A read that takes a key looks something up by it.
  if (reads(operation)) return undefined;
  const title = [textAt(operation, "operationId"), textAt(operation, "summary"), operation.path].join(" ");
  const looksUp = LOOKS_UP.test(snakeWords(title).join(" "));
  const remarks = textAt(operation, "description")
    .split(/[.\n]/)
    .filter((sentence) => /idempoten/i.test(sentence));
  const keys = fields.flatMap((field) => {
    const merged = merger.merge([...field.schemas, ...(field.alternatives?.flat() ?? [])]);
    const [words, prose] = [snakeWords(field.name).join(" "), proseOf(merged)];
    const [isNamed, isHeader] = [BY_NAME.test(words), field.in === "header"];
    if (field.in === "path" || typeOf(merged) === "boolean" || listedValues(merged)) return [];
    if (!isNamed && !(BY_DESCRIPTION.test(words) && SAYS_SO.test(prose))) return [];
    const isAllItTakes = fields.length === 1 && field.required;
    const isAnothers =
      OTHERS_NAME.test(words) ||
      OTHERS_PROSE.test(prose) ||
      (isHeader ? looksUp && isAllItTakes : looksUp || isAllItTakes || (isNamed && !OWN_NAME.test(words)));
    if (isAnothers) return [];
    const isSure =
      isNamed &&
      said(merged, "deprecated") !== true &&
      ![prose, ...remarks].some((text) => DISCLAIMS.test(text));
    return [{ field, isSure, rank: Number(isSure) * 2 + Number(isHeader) }];
  });
  return keys.toSorted((a, b) => b.rank - a.rank)[0];
}

/** The `from` whose form of key the API takes, or else why it takes neither. That completes "it ...". */
export function keySourceOf(merged: Merged, field: Field): { from: string } | { misfit: string } {
  const isUuid =
    /^(uuid\d?|guid)$/.test(asText(said(merged, "format"))) ||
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
  return asText(said(merged, "description") ?? "");
}
