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

/** `Address` for `billing_address`, `to` and `deliveryAddress`: the words that most of them end with. */
function typeName(fields: string[]): string {
  const byLastWord = new Map<string | undefined, string[][]>();
  for (const field of new Set(fields)) {
    const words = (field.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z][a-z\d]*/g) ?? []).map(
      (word) => word.charAt(0).toUpperCase() + word.slice(1).toLowerCase(),
    );
    if (!byLastWord.get(words.at(-1))?.push(words)) byLastWord.set(words.at(-1), [words]);
  }
  const [first = [], ...others] = [...byLastWord.values()].reduce((a, b) => (b.length > a.length ? b : a));
  const differs = first.findLastIndex((word, at) =>
    others.some((words) => words.at(at - first.length) !== word),
  );
  return first.slice(differs + 1).join("") || "Part";
}
