import type { Json } from "../../../runtime/core/json.js";
import type {
  ArraySchema,
  ObjectSchema,
  Property,
  Schema,
  SchemaDocument,
} from "../../../runtime/core/schema.js";
import { isAlwaysPresent, tagsOf, undeclaredSchemas } from "../../../runtime/values/schema-tree.js";
import { attributesOf, claim, pascalCase } from "./names.js";
import { docstring, indented, pythonString } from "./text.js";

/** An executor's input has its defaults filled in. Any other value may lack them. */
export type Role = "executor's input" | "input" | "output";

export interface ModelClass {
  name: string;
  base: string;
  body: string;
}

/** The members of a union. A type that is no union has one. */
type Type = string[];

interface Scope {
  role: Role;
  /** The type that stands for each of the document's definitions. */
  definitions: Map<string, string>;
  /** The attributes' names, by field, where the contract gives them. */
  renamed?: Map<string, string>;
}

/** The Pydantic models of one module. Equal ones are written once, under the name of the first. */
export class Models {
  /** Each after those that it uses, unless they recurse. */
  readonly classes: ModelClass[] = [];
  readonly aliases: string[] = [];
  /** The names that must be imported. */
  readonly used = new Set<string>();
  readonly #names = new Set(["Input", "Output"]);
  readonly #byContent = new Map<string, string>();

  /** Declares a document's root as `name`, and what it needs under names that start so. */
  declare(
    name: string,
    { root, definitions = {} }: SchemaDocument,
    role: Role,
    renamed?: Scope["renamed"],
  ): void {
    const nameOf = (key: string): string =>
      root.kind === "ref" && root.name === key ? name : claim(name + pascalCase(key), this.#names);
    const scope = { role, definitions: new Map(Object.keys(definitions).map((key) => [key, nameOf(key)])) };
    for (const [key, schema] of Object.entries(definitions)) {
      const own = scope.definitions.get(key) as string;
      if (isClass(schema)) this.classes.push(this.#classOf(schema, own, scope));
      else {
        const type = pythonString(print(this.#typeOf(schema, own, scope)));
        // Python 3.11 has no form of a recursive alias that both Pydantic and the type checkers read.
        this.aliases.push(
          `if ${this.use("TYPE_CHECKING")}:`,
          indented(`${own}: ${this.use("TypeAlias")} = ${type}`),
          "else:",
          indented(`${own} = ${this.use("TypeAliasType")}("${own}", ${type})`),
        );
      }
    }
    if (root.kind === "ref") return;
    if (isClass(root)) this.classes.push(this.#classOf(root, name, { ...scope, renamed }));
    else {
      const type = print(this.#typeOf(root, name, { ...scope, renamed }));
      this.aliases.push(`${name}: ${this.use("TypeAlias")} = ${type}`);
    }
  }

  use(name: string): string {
    this.used.add(name);
    return name;
  }

  /** `name` is for a class that the type may need. */
  #typeOf(schema: Schema, name: string, scope: Scope): Type {
    switch (schema.kind) {
      case "any":
        // An output is built, where a narrower type would refuse `dict[str, str]`.
        return [this.use(scope.role === "output" ? "Any" : "JsonValue")];
      case "never":
        return [];
      case "null":
        return ["None"];
      case "boolean":
      case "number":
      case "string":
        if (schema.enum?.every(hasLiteralType))
          return schema.enum.map((value) => `${this.use("Literal")}[${literalOf(value)}]`);
        return [
          schema.kind === "number"
            ? schema.integer
              ? "int"
              : "float"
            : schema.kind === "string"
              ? "str"
              : "bool",
        ];
      case "array":
        return [this.#listOf(schema, name, scope)];
      case "object":
        return [isClass(schema) ? this.#sharedClass(schema, name, scope) : this.#mapOf(schema, name, scope)];
      case "union": {
        const isAmbiguous = schema.branches.filter(isClass).length > 1;
        return unionOf(
          schema.branches.map((branch, index) =>
            this.#typeOf(branch, isAmbiguous ? name + labelOf(branch, index) : name, scope),
          ),
        );
      }
      case "ref":
        return [scope.definitions.get(schema.name) as string];
    }
  }

  #listOf(
    { prefixItems = [], items, minItems = 0, maxItems }: ArraySchema,
    name: string,
    scope: Scope,
  ): string {
    const inner = { ...scope, renamed: undefined };
    const first = prefixItems
      .slice(0, maxItems)
      .map((item, index) => this.#typeOf(item, `${name}Item${index + 1}`, inner));
    const rest = first.length === maxItems ? [] : this.#typeOf(items, `${name}Item`, inner);
    const all = unionOf([...first, rest]);
    if (all.length === 0) return "tuple[()]";
    const isFixed = rest.length === 0 && minItems >= first.length && first.every(({ length }) => length > 0);
    return isFixed ? `tuple[${first.map(print).join(", ")}]` : `list[${print(all)}]`;
  }

  #mapOf(schema: ObjectSchema, name: string, scope: Scope): string {
    const inner = { ...scope, renamed: undefined };
    const values = unionOf(
      undeclaredSchemas(schema).map((value) => this.#typeOf(value, `${name}Value`, inner)),
    );
    return `dict[str, ${print(values) || "None"}]`;
  }

  #sharedClass(schema: ObjectSchema, wanted: string, scope: Scope): string {
    const model = this.#classOf(schema, wanted, scope, false);
    const content = `${model.base} ${model.body}`;
    const known = this.#byContent.get(content);
    if (known) return known;
    const name = claim(wanted, this.#names);
    this.#byContent.set(content, name);
    this.classes.push({ ...model, name });
    return name;
  }

  /** A nested object's description stands at its field. */
  #classOf(schema: ObjectSchema, name: string, scope: Scope, isDescribed = true): ModelClass {
    const { renamed, ...inner } = scope;
    const attributes = attributesOf(schema.properties.map((one) => renamed?.get(one.name) ?? one.name));
    const fields = schema.properties.flatMap((property, index) =>
      this.#fieldOf(property, attributes[index] as string, name, inner),
    );
    const doc = isDescribed ? docstring([schema.description ?? schema.title]) : "";
    const body = [doc, fields.join("\n")].filter(Boolean).join("\n\n") || "pass";
    const base = this.use(undeclaredSchemas(schema).length > 0 ? "OpenModel" : "Model");
    return { name, base, body: indented(body) };
  }

  #fieldOf(property: Property, attribute: string, owner: string, scope: Scope): string[] {
    const { name, schema } = property;
    const type = this.#typeOf(schema, owner + pascalCase(attribute), scope);
    if (type.length === 0) return [];
    const isPresent = scope.role === "executor's input" ? isAlwaysPresent(property) : property.required;
    // None stands for an absent field, unless it could stand for null.
    const takesNull = type.some((member) => ["None", "Any", "JsonValue"].includes(member));
    const [absentType, absent] = takesNull ? ["Absent", "ABSENT"] : ["None", "None"];
    if (!isPresent && takesNull) this.used.add(absentType).add(absent);
    const whole = print(isPresent ? type : [...type, absentType]);
    const annotation =
      attribute === name
        ? whole
        : `${this.use("Annotated")}[${whole}, ${this.use("Field")}(alias=${pythonString(name)})]`;
    const doc = docstring([
      schema.description ?? schema.title,
      schema.default !== undefined && scope.role !== "output" && `Default: ${JSON.stringify(schema.default)}`,
      schema.deprecated && "Deprecated.",
    ]);
    return [`${attribute}: ${annotation}${isPresent ? "" : ` = ${absent}`}`, ...(doc ? [doc] : [])];
  }
}

/** Any other object is a map. */
function isClass(schema: Schema): schema is ObjectSchema {
  return schema.kind === "object" && (schema.properties.length > 0 || undeclaredSchemas(schema).length === 0);
}

/** Python has no literal types for fractions. */
function hasLiteralType(value: Json): boolean {
  return typeof value !== "number" || Number.isSafeInteger(value);
}

function literalOf(value: Json): string {
  return typeof value === "string"
    ? pythonString(value)
    : String(value).replace(/^./, (first) => first.toUpperCase());
}

/** Its literals become one. */
function print(type: Type): string {
  const isLiteral = (member: string): boolean => member.startsWith("Literal[");
  const values = type.filter(isLiteral).map((member) => member.slice("Literal[".length, -1));
  const others = type.filter((member) => !isLiteral(member));
  return (values.length > 0 ? [`Literal[${values.join(", ")}]`, ...others] : others).join(" | ");
}

function unionOf(types: Type[]): Type {
  const members = [...new Set(types.flat())];
  return members.sort((a, b) => Number(a === "None") - Number(b === "None"));
}

/** What tells a branch from its neighbours. */
function labelOf(branch: Schema, index: number): string {
  const tag = branch.kind === "object" && tagsOf(branch).find(({ values }) => values.length === 1);
  const only = branch.kind === "object" && branch.properties.length === 1 && branch.properties[0]?.name;
  return pascalCase(tag ? String(tag.values[0]) : (branch.title ?? (only || ""))) || `Option${index + 1}`;
}
