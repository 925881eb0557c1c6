import { hash, timingSafeEqual } from "node:crypto";
import { OAuthError, OAuthErrorCode, type OAuthTokenVerifier } from "@modelcontextprotocol/server";
import type { ServeSettings, TokenSettings } from "../../config/serve-format.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { type Grant, LOCAL, toAuthInfo } from "./grant.js";
import { jwtVerifier } from "./jwt.js";
import { log } from "./log.js";
import type { Service } from "./service.js";

export const TASKS_VARIABLE = "TOOLC_TASKS_TOKEN";
const MIN_LENGTH = 32;
const MAKE_ONE = `Make one with: node -p "crypto.randomBytes(32).toString('hex')"`;

interface StaticToken {
  digest: Buffer;
  grant: Grant;
}

/** Digests have one length, so comparing them takes the same time for any token. */
export const digestOf = (token: string): Buffer => hash("sha256", token, "buffer");

/** Its holder names any principal, and decides approvals. Undefined where the tasks API is off. */
export function tasksTokenDigest(): Buffer | undefined {
  const token = process.env[TASKS_VARIABLE];
  return token ? checkedDigest(token, TASKS_VARIABLE) : undefined;
}

/**
 * Checks the settings, and throws unless they let someone in. `owner` is what TOOLC_TOKEN gives. Undefined where
 * only the tasks API has a token.
 */
export async function tokenVerifier(
  { tokens = [], jwt }: ServeSettings,
  owner: Grant,
  service: Service,
  tasksDigest: Buffer | undefined,
): Promise<OAuthTokenVerifier | undefined> {
  const isListed = tokens.length > 0 || jwt;
  if (tasksDigest && !isListed && !process.env.TOOLC_TOKEN) return undefined;
  // Where toolc.yaml says who may call, a stray TOOLC_TOKEN must not open every tool.
  const known = isListed ? listedTokens(tokens, service) : [ownerToken(owner, service)];
  if (known.some(({ digest }) => tasksDigest?.equals(digest)))
    throw new UsageError(
      `${TASKS_VARIABLE} is also an MCP client's token, and would let that act as anyone. Give it its own.`,
    );
  const taken = new Set([LOCAL, ...known.map(({ grant }) => grant.principal.id)]);
  const verifyJwt = jwt && (await jwtVerifier(jwt, taken, service));
  return {
    async verifyAccessToken(token) {
      const digest = digestOf(token);
      const [match] = known.filter((one) => timingSafeEqual(one.digest, digest));
      if (match) return toAuthInfo(match.grant, Number.POSITIVE_INFINITY);
      if (verifyJwt) return verifyJwt(token);
      throw new OAuthError(OAuthErrorCode.InvalidToken, "Unknown token");
    },
  };
}

function ownerToken(owner: Grant, service: Service): StaticToken {
  const token = process.env.TOOLC_TOKEN;
  if (!token) {
    throw new UsageError(
      `Serving over HTTP needs tokens. Set TOOLC_TOKEN, or give \`serve.tokens\` or \`serve.jwt\` in toolc.yaml; for the tasks API, set ${TASKS_VARIABLE}. ${MAKE_ONE}`,
    );
  }
  service.check(owner);
  return { digest: checkedDigest(token, "TOOLC_TOKEN"), grant: owner };
}

function listedTokens(tokens: readonly TokenSettings[], service: Service): StaticToken[] {
  const listed: StaticToken[] = [];
  for (const { token, principal, tags, context } of tokens) {
    const label = `The token of ${principal}`;
    const one = {
      digest: checkedDigest(token, label),
      grant: { principal: { id: principal }, tags, context },
    };
    const twin = listed.find(({ digest }) => digest.equals(one.digest))?.grant.principal.id;
    if (twin) throw new UsageError(`${label} is the same as that of ${twin}. Give each its own.`);
    service.check(one.grant, (path) => `Add ${path} to the \`context\` of the token of ${principal}`);
    for (const tag of tags === "all" ? [] : tags.filter((tag) => !service.tags.has(tag)))
      log(`${label} has the tag "${tag}", which no tool has.`);
    listed.push(one);
  }
  return listed;
}

function checkedDigest(value: string, label: string): Buffer {
  // A secret that was read from a file ends in a line break.
  const token = value.trim();
  if (token.length < MIN_LENGTH || /[^!-~]/.test(token))
    throw new UsageError(
      `${label} must have at least ${MIN_LENGTH} ASCII characters, and no space. ${MAKE_ONE}`,
    );
  return digestOf(token);
}
