const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/**
 * Writes control and invisible characters as JSON escapes. Text from files, models and their users must not
 * drive the terminal, nor hide anything from a person who reviews it.
 */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** What every command prints for programs. It parses to the same value, and is safe in a terminal or a log. */
export function printJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/[^\n -~]+/g, visible)}\n`;
}
