import type { Finding } from "../diagnostics/diagnostic.js";
import { placeIn } from "../diagnostics/finding.js";
import { UsageError } from "../diagnostics/usage-error.js";
import type { EvalReport } from "../eval/evaluate.js";
import { describeRates } from "../eval/wording.js";
import { checkShape, type Shape } from "../load/check-shape.js";
import type { Sources } from "../load/sources.js";
import type { Evaluation } from "./model.js";

/** An object with at least these keys. */
const holding = (properties: Record<string, Shape>): Shape => ({
  type: "object",
  required: Object.keys(properties),
  properties,
});

const [NAME, COUNT] = [{ type: "string" }, { type: "integer", minimum: 0 }];
const RATE = holding({
  count: COUNT,
  of: COUNT,
  rate: { type: ["number", "null"] },
  interval: { type: ["array", "null"], items: { type: "number" } },
});
const RATES = ["passed", "rightTool", "rightArguments", "validFirstTry", "repaired", "passK"];

/** The part of a report that the page shows. */
const REPORT = holding({
  provider: NAME,
  model: NAME,
  repeat: COUNT,
  cases: COUNT,
  unanswered: COUNT,
  rates: holding(Object.fromEntries(RATES.map((name) => [name, RATE]))),
  matrix: { type: "array", items: holding({ expected: NAME, got: NAME, count: COUNT }) },
});

/** Reads what `toolc eval --format json` printed. */
export function readEvaluation(sources: Sources, path: string): Evaluation {
  const { file, parsed } = sources.open(sources.nameOf(path));
  const findings: Finding[] = parsed.value === undefined ? [...parsed.findings] : [];
  const report = checkShape(REPORT, parsed.value ?? {}, placeIn(file), findings) as EvalReport;
  if (findings[0])
    throw new UsageError(
      `${path} is not a report. ${findings[0].message} Give --eval what \`toolc eval --format json\` printed.`,
    );
  const { provider, model, cases, repeat, unanswered, matrix } = report;
  return { provider, model, cases, repeat, unanswered, matrix, rates: describeRates(report) };
}
