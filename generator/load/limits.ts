export const MAX_FILE_MEGABYTES = 16;

/** Levels of mappings and lists in one file, with its aliases written out. */
export const MAX_NESTING = 200;

/** Keys in one mapping. No schema can use more, and each wrong one would earn a diagnostic of its own. */
export const MAX_KEYS = 20_000;

/** Values that the aliases of one file may stand for, in all. */
export const MAX_ALIASED_VALUES = 100_000;

/** Towards that limit, long text counts as one value for each stretch of this length. */
export const CHARACTERS_PER_VALUE = 100;

/** Lines, commas and brackets in one file. Each may start a value, and a value costs far more memory than its text. */
export const MAX_SEPARATORS = 1_000_000;
