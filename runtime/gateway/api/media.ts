// For adapters, which must place attachments as `task.handle` does.
export { ASSISTANT_FILLER, asWords, orStandIn, placeOf, sourceLabel } from "../../providers/media.js";
