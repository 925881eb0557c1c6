import type { AuthInfo } from "@modelcontextprotocol/server";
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

/** The form in which the SDK hands a grant to the server. `expiresAt` is in seconds since 1970. */
export function toAuthInfo(grant: Grant, expiresAt: number): AuthInfo {
  return { token: "", clientId: grant.principal.id, scopes: [], expiresAt, extra: { grant } };
}

export function grantOf(auth: AuthInfo | undefined): Grant {
  if (!auth?.extra) throw new Error("This request's token has not been checked.");
  return auth.extra.grant as Grant;
}
