// For adapters, which must show a result as `task.handle` does.
export { ASSISTANT_FILLER, asWords, orStandIn, placeOf, sourceLabel } from "../../providers/media.js";
export { isListMark } from "../../results/cut.js";
export { resultText } from "../../results/text.js";
