import {
  type AuthInfo,
  OAuthError,
  OAuthErrorCode,
  type OAuthMetadata,
  oauthMetadataResponse,
} from "@modelcontextprotocol/server";
import { errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import type { JsonObject } from "../../../runtime/core/json.js";
import type { JwtSettings, Tags } from "../../config/serve-format.js";
import { toAuthInfo } from "./grant.js";
import { issuerKeys, reasonOf } from "./issuer.js";
import { log } from "./log.js";
import type { Service } from "./service.js";

const SCOPE = "scope";
/** Only those with public keys: with HMAC, anyone who can read the issuer's key could sign. */
const ALGORITHMS = [
  ...["RS", "PS", "ES"].flatMap((kind) => [256, 384, 512].map((bits) => kind + bits)),
  "EdDSA",
  "Ed25519",
];
/** For `nbf`, from an issuer whose clock is ahead. The SDK holds a token to its `exp` exactly. */
const CLOCK_TOLERANCE_S = 30;

const refuse = (reason: string): OAuthError => new OAuthError(OAuthErrorCode.InvalidToken, reason);

/** `taken` are principals that no JWT may have, since it would get their stored results. */
export async function jwtVerifier(
  settings: JwtSettings,
  taken: ReadonlySet<string>,
  service: Service,
): Promise<(token: string) => Promise<AuthInfo>> {
  const { issuer, audience, context = {} } = settings;
  service.check(
    { principal: { id: issuer }, tags: settings.tags === "all" ? "all" : [...service.tags] },
    (path) => `Name the claim that gives ${path} under \`serve.jwt.context\``,
    Object.keys(context),
  );
  const keys = reportingOutages(await issuerKeys(settings));
  const options = {
    issuer,
    audience,
    algorithms: ALGORITHMS,
    clockTolerance: CLOCK_TOLERANCE_S,
    requiredClaims: ["exp", "sub", ...Object.values(context)],
  };
  return async (token) => {
    const { payload: claims } = await jwtVerify(token, keys, options).catch((error) => {
      throw error instanceof OAuthError ? error : refuse(error.message);
    });
    const { sub: id, exp } = claims;
    if (typeof id !== "string" || id === "" || taken.has(id)) throw refuse('unusable "sub" claim value');
    const values = Object.entries(context).map(([path, claim]) => [path, claims[claim]]);
    const grant = {
      principal: { id, claims },
      tags: tagsOf(claims, settings, service.tags),
      context: Object.fromEntries(values) as JsonObject,
    };
    return toAuthInfo(grant, Number(exp));
  };
}

/** Keys that cannot be fetched are no fault of the token's, so the client must not be told to get another. */
function reportingOutages(keys: JWTVerifyGetKey): JWTVerifyGetKey {
  return async (header, token) => {
    try {
      return await keys(header, token);
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys)
        throw error;
      log(`The issuer's keys could not be read: ${reasonOf(error)}.`);
      throw new OAuthError(OAuthErrorCode.ServerError, "The token could not be checked");
    }
  };
}

/** In one order, and only those that some tool has, so that equal sets of tools are equal lists. */
function tagsOf(
  claims: JWTPayload,
  { tags = [], tagsClaim = SCOPE }: JwtSettings,
  known: ReadonlySet<string>,
): Tags {
  if (tags === "all") return tags;
  const claim = claims[tagsClaim];
  const own = typeof claim === "string" ? claim.split(" ") : Array.isArray(claim) ? claim : [];
  return [...known].filter((tag) => tags.includes(tag) || own.includes(tag));
}

/** Tells a client where to get a token, and which scopes to ask for (RFC 9728). */
export function resourceMetadata(
  request: Request,
  { issuer, tags, tagsClaim = SCOPE }: JwtSettings,
  resource: URL,
  known: ReadonlySet<string>,
): Response {
  const areScopes = tagsClaim === SCOPE && tags !== "all";
  const response = oauthMetadataResponse(request, {
    resourceServerUrl: resource,
    oauthMetadata: { issuer } as OAuthMetadata,
    scopesSupported: areScopes ? [...known].filter((tag) => /^[!#-[\]-~]+$/.test(tag)).sort() : undefined,
    // `issuerKeys` has checked it, and takes [::1] too.
    dangerouslyAllowInsecureIssuerUrl: true,
  });
  return response ?? new Response(null, { status: 404 });
}
