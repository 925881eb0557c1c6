import { PLACEHOLDER, urlFault } from "../../../runtime/core/http-binding.js";
import type { Origin } from "../../../runtime/core/schema.js";
import type { Located } from "../tool-list.js";
import { member, members, textAt } from "./description.js";
import type { Operation } from "./operations.js";

export interface Server {
  /** With `{name}` for each variable that has no default. Only a path, or empty, where no host is given. */
  url: string;
  at: Origin;
}

/** The first server that is listed for an operation. */
export function serverOf(root: Located, operation: Operation): Server {
  const listed = [operation, operation.item, root].map((holder) => member(member(holder, "servers"), 0)).find(Boolean);
  if (listed) {
    const url = textAt(listed, "url").replace(PLACEHOLDER, (whole, name: string) => {
      const variable = member(member(listed, "variables"), name);
      const fallback = textAt(variable, "default") || textAt(member(variable, "enum"), "0");
      // Such a default only shows where the user's own value goes.
      return fallback === "" || /[{}<>]|\byour\b/i.test(fallback) ? whole : fallback;
    });
    return { url: tidy(url), at: listed.at };
  }
  const schemes = members(member(operation, "schemes") ?? member(root, "schemes")).map(([, { value }]) => value);
  const scheme = schemes.includes("http") && !schemes.includes("https") ? "http" : "https";
  const host = textAt(root, "host").replace(/^https?:\/\/|\/$/g, "");
  const path = textAt(root, "basePath").replace(/^\/?/, "/");
  return { url: tidy(host ? `${scheme}://${host}${path}` : path), at: (member(root, "host") ?? root).at };
}

function tidy(written: string): string {
  const url = written.replace(/^\/\//, "https://").replace(/^\.(?=\/|$)|\/+$/g, "");
  if (/^[a-z][a-z\d+.-]*:(\/\/|$)/i.test(url)) return urlFault(url.replace(PLACEHOLDER, "1")) ? "" : url;
  if (/^[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(\/|$)/i.test(url)) return `https://${url}`;
  // What follows a variable that stands for the host is still a path.
  return url.replace(/^[^/]*\{[^/]*(\/\/[^/]*)?/, "").replace(/^(?=[^/])/, "/");
}
