import { takeName } from "../names.js";

/** A piece of a definition. Equal pieces are one object. */
export interface Part<Self> {
  /** Whether a name, and the one place that explains it, would be shorter than writing it twice. */
  isWorthNaming: boolean;
  uses: Use<Self>[];
}

export interface Use<P> {
  part: P;
  /** The nearest field's name. Absent: that of the part around it. */
  field?: string | undefined;
}

/** Names the parts that would otherwise be written more than once. */
export function nameRepeats<P extends Part<P>>(roots: Use<P>[], taken: Set<string>): Map<P, string> {
  const fields = new Map<P, string[]>();
  const visit = ({ part, field }: Use<P>, outer: string): void => {
    const name = field ?? outer;
    if (fields.get(part)?.push(name)) return;
    if (part.isWorthNaming) fields.set(part, [name]);
    for (const use of part.uses) visit(use, name);
  };
  for (const root of roots) visit(root, "");
  const repeated = [...fields].filter(([, names]) => names.length > 1);
  return new Map(repeated.map(([part, names]) => [part, takeName(typeName(names), taken)]));
}

/** `Address` for `billing_address` and `deliveryAddress`: the words that all end with, or else the first name. */
function typeName(fields: string[]): string {
  const [first = [], ...others] = [...new Set(fields)].map((field) =>
    (field.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z][a-z\d]*/g) ?? []).map(
      (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase(),
    ),
  );
  const differs = first.findLastIndex((word, at) =>
    others.some((words) => words.at(at - first.length) !== word),
  );
  return first.slice(differs + 1).join("") || first.join("") || "Part";
}
