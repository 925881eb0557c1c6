import { hash } from "node:crypto";
import type { Json } from "../core/json.js";

/** 128 bits of SHA-256 in hex, which is safe in a key, a URL and a command line. */
export function digest(...parts: readonly (Json | readonly string[] | undefined)[]): string {
  return hash("sha256", JSON.stringify(parts), "hex").slice(0, 32);
}

export const ownerOf = (principal: string): string => digest("principal", principal);

export const conversationKey = (principal: string, conversation: string): string =>
  `conversation:${digest(principal, conversation)}`;

export const taskKey = (principal: string, conversation: string, task: string): string =>
  `task:${digest(principal, conversation, task)}`;

export const callKey = (id: string): string => `call:${id}`;
