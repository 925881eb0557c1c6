import type { Rule } from "../rule.js";
import { assumedClass } from "./assumed.js";
import { confusableTools } from "./confusable.js";
import { copiedDescription, nameDisagrees, requiredDisagrees, typeDisagrees } from "./contradictions.js";
import { notStrict, setOverBudget, toolOverBudget } from "./cost.js";
import { missingDateFormat } from "./dates.js";
import { defaultInProse, defaultOnUpdate, nullAsText } from "./defaults.js";
import { missingFieldDescription } from "./descriptions.js";
import { modelSuppliedKey, parallelWrite, unguardedEffect, writeMarkedReadOnly } from "./effects.js";
import { enumDisagrees } from "./enum-disagrees.js";
import { enumCaseDuplicates, enumInProse } from "./enums.js";
import { terminalInvitesRetry, unhelpfulError } from "./errors.js";
import { jsonInString, missingFormat, missingValues } from "./formats.js";
import { missingDoesNotReturn, missingNotFor, missingUseWhen, textCutByComment } from "./guidance.js";
import { idOrName, numericId } from "./ids.js";
import { inconsistentField, unitMismatch } from "./inconsistent.js";
import { boundDisagrees, boundInProse } from "./limits.js";
import { brokenSchema } from "./lists.js";
import { missingUnit } from "./measures.js";
import { unknownMention } from "./mentions.js";
import { missingPurpose, purposeRepeatsName, severalToolsInOne, sharedPurpose, vagueName } from "./names.js";
import { deprecatedWithoutSuccessor, misleadingName, missingInput } from "./purposes.js";
import { dependentFields, exclusiveFields, redundantFields } from "./relations.js";
import { modelSuppliedSecret, unmarkedSensitive } from "./sensitive.js";
import { deepNesting, freeFormObject, missingType, mixedUnion, unboundedString } from "./shapes.js";
import { idWithoutSource, missingXFrom, xFromNoEntry } from "./sources.js";

export const SUBJECTS: Record<string, Rule[]> = {
  "Choosing the tool": [
    vagueName,
    misleadingName,
    missingPurpose,
    purposeRepeatsName,
    sharedPurpose,
    missingUseWhen,
    missingNotFor,
    missingDoesNotReturn,
    confusableTools,
    unknownMention,
    missingInput,
    deprecatedWithoutSuccessor,
    severalToolsInOne,
  ],
  "Filling the fields": [
    missingType,
    missingFieldDescription,
    enumInProse,
    enumCaseDuplicates,
    enumDisagrees,
    missingUnit,
    missingDateFormat,
    missingValues,
    missingFormat,
    typeDisagrees,
    requiredDisagrees,
    nameDisagrees,
    copiedDescription,
    boundDisagrees,
    boundInProse,
    defaultInProse,
    defaultOnUpdate,
    nullAsText,
    idOrName,
    numericId,
    idWithoutSource,
    missingXFrom,
    xFromNoEntry,
    mixedUnion,
    jsonInString,
    freeFormObject,
    deepNesting,
    unboundedString,
    exclusiveFields,
    dependentFields,
    redundantFields,
    inconsistentField,
    unitMismatch,
    textCutByComment,
  ],
  "Effects and errors": [
    modelSuppliedKey,
    modelSuppliedSecret,
    writeMarkedReadOnly,
    assumedClass,
    parallelWrite,
    unguardedEffect,
    unmarkedSensitive,
    unhelpfulError,
    terminalInvitesRetry,
  ],
  Cost: [toolOverBudget, setOverBudget, notStrict],
  "Tool lists only": [brokenSchema],
};

export const RULES: ReadonlyMap<string, Rule> = new Map(
  Object.values(SUBJECTS).flatMap((rules) => rules.map((rule) => [rule.name, rule] as const)),
);
