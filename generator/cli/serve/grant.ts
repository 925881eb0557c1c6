import type { Principal } from "../../../runtime/core/executor.js";
import type { JsonObject } from "../../../runtime/core/json.js";
import type { Tags } from "../../config/serve-format.js";

/** The principal of whoever started the server, unless `--principal` names another. */
export const LOCAL = "local";

/** Who a caller is, and what it may use. It never holds the token. */
export interface Grant {
  /** A JWT's has its `claims` too. */
  principal: Principal & { claims?: object };
  tags: Tags;
  /** Over that of `--context`. */
  context?: JsonObject;
}
