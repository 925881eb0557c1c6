import { hash } from "node:crypto";
import type { HostedCall } from "../gateway/host.js";

/** Some servers leave ids blank or repeat them, and a new call would pass for the redelivery of an old one. */
export function uniqueId(given: string, usedIds: Set<string>): string {
  const id =
    given.trim() !== "" && !usedIds.has(given)
      ? given
      : hash("sha256", JSON.stringify([given, usedIds.size])).slice(0, 9);
  usedIds.add(id);
  return id;
}

/** A call in a framework's reading of a response. */
interface ParsedCall {
  id: string;
  /** Undefined where the provider runs the call. */
  name: string | undefined;
}

/**
 * For each part of a framework's reading, the call that the gateway's own reader found, if any: frameworks pass on
 * calls that were withdrawn. `lost` has those that the framework missed. `isOthers` names the application's tools.
 */
export function matchCalls(
  parts: readonly (ParsedCall | undefined)[],
  read: readonly HostedCall[],
  isOthers: (name: string) => boolean,
): { matches: (HostedCall | undefined)[]; lost: HostedCall[] } {
  const unmatched = new Set(read);
  const take = (isIt: (call: HostedCall) => boolean): HostedCall | undefined => {
    const call = [...unmatched].find(isIt);
    if (call) unmatched.delete(call);
    return call;
  };
  const byId = parts.map((part) => part && take(({ id }) => id === part.id));
  // Where the server gave no id, the framework and the reader have each made one up.
  const matches = parts.map((part, index) => byId[index] ?? take(({ name }) => !!part?.name?.includes(name)));
  const lost = [...unmatched].filter(({ name, fault }) => !isOthers(name) && fault !== "unsupported");
  return { matches, lost };
}

export function argumentText({ arguments: sent = "" }: HostedCall): string {
  return typeof sent === "string" ? sent : JSON.stringify(sent);
}

/** For a call in a history that has no result, or only a report of its progress. */
export const INTERRUPTED =
  "This call was interrupted, and may have run. Find out what it did before you send it again.";
