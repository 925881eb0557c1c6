import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, type JWTVerifyGetKey } from "jose";
import { isObject } from "../../../runtime/core/json.js";
import type { JwtSettings } from "../../config/serve-format.js";
import { UsageError } from "../../diagnostics/usage-error.js";

const TIMEOUT_MS = 5000;

/** The issuer's keys. They are fetched now, so that a wrong setting stops the start, and again as they change. */
export async function issuerKeys({ issuer, jwks }: JwtSettings): Promise<JWTVerifyGetKey> {
  const issuerUrl = secureUrl(issuer, "`serve.jwt.issuer` in toolc.yaml");
  if (issuerUrl.search || issuerUrl.hash)
    throw new UsageError("`serve.jwt.issuer` in toolc.yaml must have no query or fragment.");
  const url = jwks
    ? secureUrl(jwks, "`serve.jwt.jwks` in toolc.yaml")
    : secureUrl(await discoverKeys(issuer), `The \`jwks_uri\` of ${issuer}`);
  const keys = createRemoteJWKSet(url, { timeoutDuration: TIMEOUT_MS });
  await keys.reload().catch((error) => {
    throw new UsageError(
      `The issuer's keys could not be read from ${url.origin}${url.pathname}: ${reasonOf(error)}.`,
    );
  });
  return keys;
}

export function reasonOf(error: unknown): string {
  const { message, cause } = error as Error & { cause?: { code?: string } };
  return cause?.code ?? message;
}

/** Keys that came over plain HTTP could be anyone's. */
function secureUrl(text: string, label: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLoopback = url?.protocol === "http:" && localhostAllowedHostnames().includes(url.hostname);
  if (url && (url.protocol === "https:" || isLoopback)) return url;
  throw new UsageError(`${label} must be an https:// URL.`);
}

/** Reads the issuer's metadata, at OpenID Connect's address and then at OAuth's. */
async function discoverKeys(issuer: string): Promise<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, "");
  const faults: string[] = [];
  for (const url of [
    `${origin}${path}/.well-known/openid-configuration`,
    `${origin}/.well-known/oauth-authorization-server${path}`,
  ]) {
    try {
      const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (!response.ok) throw new Error(`status ${response.status}`);
      const metadata = await response.json();
      if (!isObject(metadata) || typeof metadata.jwks_uri !== "string") throw new Error("it has no jwks_uri");
      if (metadata.issuer === issuer) return metadata.jwks_uri;
      throw new Error(`its issuer is ${JSON.stringify(metadata.issuer)}`);
    } catch (error) {
      faults.push(`${url}: ${reasonOf(error)}`);
    }
  }
  throw new UsageError(
    `The issuer's keys were not found (${faults.join("; ")}). Check \`serve.jwt.issuer\` in toolc.yaml, or give \`jwks\`.`,
  );
}
