/** Room for the largest output twice over, since a server sends it as text and as structured content. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** All pages of a list of tools, as for a list in a file. */
export const MAX_LIST_MEGABYTES = 16;
/** For a server to start and answer. `npx` and `uvx` may have to fetch it first. */
export const START_MS = 60_000;
