import { formatOf, takesBody } from "../../../runtime/core/http-binding.js";
import { childOf, type JsonObject } from "../../../runtime/core/json.js";
import type { Finding } from "../../diagnostics/diagnostic.js";
import { placeIn, warning } from "../../diagnostics/finding.js";
import { asText } from "../as-text.js";
import { dropped } from "../repair.js";
import type { CompletedTool, ListedTool, Located } from "../tool-list.js";
import { bodyOf, declaredBody } from "./body.js";
import { bodyFields } from "./body-fields.js";
import { type Description, member, members, textAt } from "./description.js";
import { type Field, parameterFields } from "./fields.js";
import { inputOf } from "./input.js";
import { Merger } from "./merge.js";
import { attempt, type Operation, reads, requestOf } from "./operations.js";
import { capitalised, purposeOf } from "./prose.js";
import { errorsOf, successOf } from "./responses.js";
import { Schemas } from "./schemas.js";
import type { Security } from "./security.js";
import { Summaries } from "./summaries.js";
import { Unions } from "./unions.js";

/** Stand for the schemas that are put together here, until a finding gets its place in the description. */
const [INPUT, OUTPUT] = ["\0input", "\0output"];
/** Losing these changes nothing that a call may hold. */
const NOT_WORTH_A_WARNING = /^Dropped `(examples|\S+`\. \S+ has no effect )/;

/** Makes a tool of each operation. */
export class Tools {
  private readonly inputs: Schemas;
  private readonly outputs: Schemas;
  private readonly summaries = new Summaries();

  constructor(
    private readonly description: Description,
    private readonly root: Located,
    private readonly security: Security,
  ) {
    const merger = new Merger(description);
    const unions = new Unions(merger);
    this.inputs = new Schemas(merger, unions, "input");
    this.outputs = new Schemas(merger, unions, "output");
  }

  /** Only what a selection or a list needs. `findings` are reported if the tool is imported. */
  list(operation: Operation, name: string, backend: string, findings: readonly Finding[]): ListedTool {
    const { at, method } = operation;
    const id = textAt(operation, "operationId");
    const tags = members(member(operation, "tags")).map(([, { value }]) => asText(value));
    const tool: ListedTool = {
      name: { value: name, at },
      ...(id && { id }),
      get description(): Located {
        const [summary, text] = ["summary", "description"].map(
          (key) => textAt(operation, key) || textAt(operation.item, key),
        );
        return {
          value: purposeOf(summary as string, text as string) || `${capitalised(name.replaceAll("_", " "))}.`,
          at,
        };
      },
      annotations: {
        value: reads(operation)
          ? { readOnlyHint: true }
          : { readOnlyHint: false, idempotentHint: method === "PUT" || method === "DELETE" },
        at,
      },
      entry: { tags, deprecated: childOf(operation.value, "deprecated") === true },
      keys: { backend: { name: backend, request: requestOf(operation) } },
      complete: (): CompletedTool => {
        const completed = operation.fault ?? attempt(() => this.complete(operation, tool));
        return "code" in completed
          ? { findings: [completed] }
          : { ...completed, findings: [...findings, ...completed.findings] };
      },
    };
    return tool;
  }

  private complete(operation: Operation, listed: ListedTool): CompletedTool {
    const { description, root, inputs, outputs, security } = this;
    const body = bodyOf(description, root, operation);
    const parameters = parameterFields(operation, security.of(operation), inputs);
    const inBody = body ? bodyFields(body, operation, inputs) : { fields: [] };
    const fields = [...parameters, ...inBody.fields];
    const isJson = formatOf(body?.contentType ?? "") === "json";
    const { schema, bindings, key, findings } = inputOf(operation, parameters, inBody, isJson, inputs);
    const note = (kind: Parameters<Summaries["add"]>[0], { at }: Pick<Located, "at">): number =>
      findings.push(this.summaries.add(kind, listed.name.value, at));
    const hasFile = (all: Field[]): boolean => all.some(({ how }) => how.file);
    const declared = declaredBody(operation);
    if (key && !key.isSure && ["POST", "PATCH"].includes(operation.method)) note("unsureKey", key.field);
    if (/<[\w:]+>/.test(requestOf(operation))) note("literalPath", operation);
    if (declared && !takesBody(operation.method)) note("unsentBody", declared);
    if (body?.multipart && !hasFile(fields) && hasFile(bodyFields(body.multipart, operation, inputs).fields))
      note("unsentFiles", body.multipart.schema ?? operation);
    const input = inputs.document(schema);
    const { schemas, accept, attachments } = successOf(description, root, operation);
    const output = attachments ? undefined : this.outputOf(schemas, findings);
    const errors = errorsOf(description, operation);
    const hasBodyFields = fields.some((field) => field.in === "body" || field.in === "whole-body");
    const contentType =
      body && (body.contentType !== "application/json" || !hasBodyFields) && body.contentType;
    const keys: JsonObject = {
      backend: {
        ...(listed.keys?.backend as JsonObject),
        ...(contentType && { contentType }),
        ...(accept && { accept }),
        ...(Object.keys(bindings).length > 0 && { fields: bindings }),
      },
      result: { check: false },
      ...(attachments && { attachments }),
      ...(Object.keys(errors).length > 0 && { errors }),
    };
    const unmet = security.unmet(operation);
    if (unmet) {
      const message = `toolc has no setting for the security scheme ${Object.keys(unmet.value as JsonObject).join(" with ")}, so it sends no such credentials.`;
      findings.push(
        warning(
          "dropped-on-import",
          unmet.at,
          message,
          "If a header can carry them, add it to the backend in toolc.yaml.",
        ),
      );
    }
    const restate = (finding: Finding): Finding | undefined => {
      if (NOT_WORTH_A_WARNING.test(finding.message)) return undefined;
      if (finding.at.file === INPUT) return inputs.relocate(finding, input, operation);
      if (finding.at.file !== OUTPUT) return { ...finding, at: operation.at };
      // An output only describes, so only the loss of all of it is news.
      return finding.message.startsWith("Dropped `output`")
        ? outputs.relocate(finding, output as JsonObject, operation)
        : undefined;
    };
    const tool = {
      ...listed,
      keys,
      input: { value: input, at: placeIn(INPUT) },
      ...(output && { output: { value: output, at: placeIn(OUTPUT) } }),
    };
    return { tool, findings, resend: key?.isSure === true, restate };
  }

  private outputOf(answers: readonly Located[], findings: Finding[]): JsonObject | undefined {
    const made = attempt(() => answers.map((schema) => this.outputs.output([schema])));
    if (!Array.isArray(made)) findings.push(dropped("output", made));
    const [first, ...others] = Array.isArray(made) ? made : [];
    if (!first || Object.keys(first).length === 0) return undefined;
    return this.outputs.document(others.length > 0 ? { anyOf: [first, ...others] } : first);
  }
}
