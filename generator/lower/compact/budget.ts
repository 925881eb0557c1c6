/** The `definition.maxBytes` that an import gives a tool whose definition is larger. */
export const IMPORTED_DEFINITION_BYTES = 4096;
