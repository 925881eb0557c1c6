import type { Origin, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import {
  type Alternative,
  alternatives,
  children,
  enumOf,
  forEachSchema,
  resolve,
  undeclaredSchemas,
} from "../../runtime/values/schema-tree.js";
import type { Contract } from "../ir/contract.js";
import { verbOf } from "../words/vocabulary.js";
import { fold, wordsOf } from "../words/words.js";
import type { Field, Prose, Tool } from "./model.js";
import { englishness, isEnglish } from "./text/language.js";

/** Rules read no further into one text, which bounds their time. */
const LONGEST_TEXT = 8000;
/** A line such as `limit (int): How many.` or `:param limit: How many.`, with those indented below it. */
const DOCUMENTED =
  /^(?=([ \t]*)(?:[-*] |:param |@param )?[`*]*([\w.-]+)[`*]*(?: ?\([^()\n]*\))?(?::| -) +(.+(?:\n\1[ \t]+\S.*)*))/gm;

export type ToolSource = Pick<Tool, "contract" | "places" | "mends">;

/** Prepares tools for the rules. A tool whose texts are too short to tell has the language of the others. */
export function readTools(sources: readonly ToolSource[]): Tool[] {
  const scores = sources.map(({ contract }) => scoreOf(contract));
  const mostlyEnglish = scores.reduce((sum, score) => sum + Math.sign(score), 0) >= 0;
  return sources.map((source, index) => readTool(source, isEnglish(scores[index] as number, mostlyEnglish)));
}

function scoreOf({ purpose, useWhen, input }: Contract): number {
  const texts = [purpose, ...useWhen];
  forEachSchema(input, ({ description }) => description && texts.push(description));
  return englishness(texts.join("\n").slice(0, LONGEST_TEXT));
}

function readTool({ contract, places, mends }: ToolSource, english: boolean): Tool {
  const { name, useWhen, notFor, doesNotReturn, policy } = contract;
  const prose = (text: string, ...keys: (string | number)[]): Prose =>
    proseOf(text, english, () => places.key(...keys));
  const words = wordsOf(name);
  const verb = words.find((word) => verbOf(word));
  const { class: kind, assumed } = policy.idempotency;
  // Import writes the name where a description is missing.
  const purpose = prose(contract.purpose === name ? "" : contract.purpose, "purpose");
  const tool: Tool = {
    name,
    words,
    contract,
    mends,
    places,
    english,
    purpose,
    guidance: [
      purpose,
      ...useWhen.map((text, index) => prose(text, "useWhen", index)),
      ...notFor.map((item, index) => {
        const isText = typeof places.written(places.key("notFor", index)) === "string";
        return prose(item.case, "notFor", index, ...(isText ? [] : ["case"]));
      }),
      ...(doesNotReturn ? [prose(doesNotReturn, "doesNotReturn")] : []),
    ],
    verb,
    writes: assumed ? verbOf(verb)?.writes === true : kind !== "read_only",
    fields: [],
    outputs: [],
  };
  tool.fields = fieldsOf(tool, contract.input);
  if (contract.output) tool.outputs = fieldsOf(tool, contract.output);
  return tool;
}

export function proseOf(whole: string, amongEnglish: boolean, at: () => Origin): Prose {
  const text = whole.trim().slice(0, LONGEST_TEXT).replaceAll("\u00a0", " ");
  return { text, english: isEnglish(englishness(text), amongEnglish) ? text : "", at };
}

/** The fields that a purpose documents line by line, as one made from a docstring does. */
function documentedIn({ text }: Prose): Map<string, string> {
  const lines = [...text.matchAll(DOCUMENTED)];
  return new Map(lines.reverse().map(([, , name, line]) => [name as string, line as string]));
}

function fieldsOf(tool: Tool, document: SchemaDocument): Field[] {
  const fields: Field[] = [];
  const followed = new Set<string>();
  const documented = documentedIn(tool.purpose);
  const formsOf = (schema: Schema): Alternative[] =>
    alternatives(document, schema).filter(({ kind }) => kind !== "null");
  const only = (forms: Alternative[]): Alternative | undefined => (forms.length === 1 ? forms[0] : undefined);

  function describe(name: string, nodes: (Schema | undefined)[]): Prose {
    const node = nodes.find((node) => node?.description?.trim());
    if (!node) return proseOf(documented.get(name) ?? "", tool.english, tool.purpose.at);
    return proseOf(node.description as string, tool.english, () => tool.places.keyword(node, "description"));
  }

  function visit(schema: Schema, steps: PathStep[], hidden: boolean, parent?: Field): void {
    const sensitive = hidden || schema.sensitive === true;
    if (schema.kind === "ref") {
      if (followed.has(schema.name)) return;
      followed.add(schema.name);
      visit(resolve(document, schema), steps, sensitive, parent);
    } else if (schema.kind === "object") {
      const siblings: Field[] = [];
      const byName = new Map<string, Field>();
      for (const { name, required = false, schema: own } of schema.properties) {
        const forms = formsOf(own);
        const form = only(forms);
        const leaf = form?.kind === "array" ? only(formsOf(form.items)) : form;
        const description = describe(name, [own, ...forms, leaf]);
        const field: Field = {
          tool,
          name,
          words: wordsOf(name),
          path: formatPath([...steps, { key: name }]),
          depth: (parent?.depth ?? 0) + 1,
          required,
          sensitive: sensitive || [own, form, leaf].some((node) => node?.sensitive),
          schema: own,
          forms,
          form,
          leaf,
          enumerated:
            (leaf && enumOf(leaf)) !== undefined ||
            [own, form?.kind === "array" ? form.items : form, leaf].some(
              (node) => node?.choices !== undefined,
            ),
          description,
          readable: description.text ? description.english !== "" : tool.english,
          holder: schema,
          siblings,
          byName,
          parent,
        };
        siblings.push(field);
        byName.set(fold(name), field);
        fields.push(field);
        visit(own, [...steps, { key: name }], sensitive, field);
      }
      for (const child of undeclaredSchemas(schema)) visit(child, [...steps, "values"], sensitive, parent);
    } else {
      const inner: PathStep[] = schema.kind === "array" ? [...steps, "items"] : steps;
      for (const child of children(schema)) visit(child, inner, sensitive, parent);
    }
  }

  visit(document.root, [], false);
  return fields;
}
