/**
 * The `definition.maxBytes` that an import gives a tool whose definition is larger: about lint's budget for a tool.
 * Half of it takes under a tenth more off real lists, and cuts the prose of many ordinary tools.
 */
export const IMPORTED_DEFINITION_BYTES = 4096;
