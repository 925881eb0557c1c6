/** Room for the largest output twice over, since a server sends it as text and as structured content. */
export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
/** For a server to start and answer. `npx` and `uvx` may have to fetch it first. */
export const START_MS = 60_000;
