import { anyOf } from "../../words/words.js";
import { NUMBER } from "./bounds.js";

/** A default that a description states. */
export interface StatedDefault {
  value: string;
  quoted: boolean;
  /** As written. */
  text: string;
  /** The rest of the clause after the value. */
  after: string;
}

const VALUE = `(?<value>"[^"\\n]{1,60}"|'[^'\\n]{1,60}'|\`[^\`\\n]{1,60}\`|${NUMBER}|\\w(?:[\\w/+-]|\\.(?=\\w)){0,60})`;
const ABSENT =
  anyOf(`(?:if|when)(?: (?:it is|it's|this is|you))? (?:omit(?:ted)?|absent|unset|missing|unspecified|blank|empty|(?:left|leave (?:it|this)) (?:out|blank|empty|unset)|not (?:set|given|provided|specified|supplied|passed|stated|sent))(?: it| this)?,
  unless (?:you say|you specify|told|stated|specified|set|given|overridden|changed)(?: otherwise)?,
  unless otherwise \\w+, by default, without (?:it|this|a value|one), (?:if|when) (?:none|nothing|no \\w+) is \\w+, absent a value, (?:leave|leaving) (?:it |this )?(?:out|blank|empty|unset), omit(?:ting)?(?: it| this)?`);
const THEN =
  anyOf(`(?:it |this |we |the \\w+ )?(?:is|uses?|means|assumes?|will be|becomes|gives|gets?|returns?|lists?|is set to),
  you get, to (?:get|use), for, (?:it is |it's )?(?:treated|taken) as, (?:it |we |the \\w+ )?(?:shows?|sends?|picks?|applies|expires after|lasts)`);
/** Each word before such a clause is tried, since only the type can say which is the value. */
const USED = "(?: \\w+)?(?: (?:is|are|will be) \\w+)?";

const FORMS = [
  `\\b(?:default(?:s|ing|ed)?(?: to| of| ?[:=]|(?: [a-z]+){0,2} is)|falls? back (?:to|on)|(?<=[(,;] ?)default) ?${VALUE}`,
  `(?<![\\w.])${VALUE} \\((?:the )?default\\)`,
  `(?<![\\w.])${VALUE} is (?:the default|assumed|implied|preselected)\\b`,
  `\\b${ABSENT}(?:,? ${THEN}|[,:]) ${VALUE}`,
  `(?<![\\w.]|\\b(?:and|or|for) )(?=(?<whole>${VALUE}${USED} ${ABSENT})(?:[.,;)]|$))`,
  `\\buses ${VALUE} ${ABSENT}`,
  `(?<![\\w.])(?<value>true|false|on|off) unless you (?:turn|switch|set) [^.,;]*`,
  `(?<=^|\\. )default ${VALUE}(?=[.,;]|$)`,
].map((pattern) => new RegExp(pattern, "gi"));

const HINT =
  /default|\b(?:if|when|unless|without|absent|omit\w*|leav\w+|left|back|assumed|implied|preselected)\b/i;

/** Whatever stands where a default would. Only the field's type can say whether it is a value. */
export function defaultsIn(text: string): StatedDefault[] {
  if (!HINT.test(text)) return [];
  return FORMS.flatMap((form) =>
    [...text.matchAll(form)].map((match) => {
      const written = match.groups?.value as string;
      const quoted = /^["'`]/.test(written);
      const whole = match.groups?.whole ?? match[0];
      const after = /^[^.,;()\n]*/.exec(text.slice(match.index + whole.length))?.[0].trim() ?? "";
      return { value: quoted ? written.slice(1, -1) : written, quoted, text: whole, after };
    }),
  );
}
