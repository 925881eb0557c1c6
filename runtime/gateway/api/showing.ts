// For adapters, which must show tools and results as a task does.
export {
  ASSISTANT_FILLER,
  asWords,
  orStandIn,
  pdfName,
  placeOf,
  sourceLabel,
} from "../../providers/media.js";
export { checkToolCount, choiceFor } from "../../providers/request.js";
export { isListMark } from "../../results/cut.js";
export { resultText } from "../../results/text.js";
export { withOptions } from "../../values/tool-list.js";
