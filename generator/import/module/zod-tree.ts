// Reads the definitions of Zod 3 and 4, for what their JSON Schema does not say.

const MAX_DEPTH = 40;
const NOT_JSON = ["date", "bigint", "map", "set", "symbol", "function", "promise", "file", "nan"];

type Definition = Record<string, unknown>;

export interface ZodFacts {
  /** The paths that have a refinement. The whole input is `""`. */
  refined: Set<string>;
  /** By path, a type that no JSON value has. */
  notJson: Map<string, string>;
  /** By its source, the path of each regular expression whose flags change what it matches. */
  flagged: Map<string, string>;
}

export function definitionOf(value: unknown): Definition | undefined {
  const { _zod: four, _def: three } = Object(value);
  return four?.def ?? (three?.typeName ? three : undefined);
}

/** Also makes each pipe of Zod 3 look like its input, since the converters would ask for both ends at once. */
export function readZod(root: unknown): ZodFacts {
  const facts: ZodFacts = { refined: new Set(), notJson: new Map(), flagged: new Map() };
  const visit = (schema: unknown, path: string, around: readonly unknown[], isInput: boolean): void => {
    const def = definitionOf(schema);
    // A lazy schema may make a new one each time.
    const identity = def?.getter ?? def;
    if (!def || around.includes(identity) || around.length > MAX_DEPTH) return;
    const type =
      "in" in def
        ? "pipe"
        : String(def.typeName ?? def.type)
            .replace(/^Zod/, "")
            .toLowerCase();
    if (def.typeName === "ZodPipeline")
      Object.assign(def, { typeName: "ZodEffects", schema: def.in, effect: {} });

    const checks = [
      def,
      ...((def.checks ?? []) as unknown[]).map((check) => definitionOf(check) ?? Object(check)),
    ];
    const isRefined =
      checks.some(({ check }) => check === "custom") || Object(def.effect).type === "refinement";
    if (isRefined || (!isInput && checks.length > 1)) facts.refined.add(path);
    if (isInput && NOT_JSON.includes(type) && !def.coerce) facts.notJson.set(path, type);
    for (const { pattern, regex = pattern, format, kind = format } of checks)
      if (kind === "regex" && /[ims]/.test(regex.flags)) facts.flagged.set(regex.source, path);

    const enter = (child: unknown, step = "", staysInput = isInput): void =>
      visit(child, path + step, [...around, identity], staysInput);
    if (type === "pipe") {
      enter(def.in);
      enter(def.out, "", false);
    } else if (type === "lazy") enter((def.getter as () => unknown)());
    else if (type === "object") {
      const shape = typeof def.shape === "function" ? def.shape() : def.shape;
      for (const [key, field] of Object.entries(shape)) enter(field, path ? `.${key}` : key);
      enter(def.catchall, ".*");
    } else {
      const step = ["array", "tuple", "set"].includes(type) ? "[]" : type === "record" ? ".*" : "";
      const isPreprocessed = Object(def.effect).type === "preprocess";
      for (const key of Object.keys(def).filter((key) => key !== "checks" && key !== "defaultValue"))
        for (const child of [def[key]].flat()) enter(child, step, isInput && !isPreprocessed);
    }
  };
  visit(root, "", [], true);
  return facts;
}
