export const MAX_FILE_MEGABYTES = 16;

/** Levels of mappings and lists in one file, with its aliases written out. */
export const MAX_NESTING = 200;

/** Values that the aliases of one file may stand for, in all. */
export const MAX_ALIASED_VALUES = 100_000;
