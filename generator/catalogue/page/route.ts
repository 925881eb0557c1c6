/** The page's whole state, which is the address's fragment: `#tool=get_order&provider=anthropic`. */
export interface Route {
  tool?: string;
  /** `overview`, `changes`, `graph`, `eval` or `rule`. With neither this nor a tool, a phone shows only the list. */
  view?: string;
  /** The id of the section that the reader is at. */
  at?: string;
  /** A tool whose group the graph draws. */
  group?: string;
  provider?: string;
  q?: string;
  /** Filters, with commas between. */
  only?: string;
  /** The code of a finding that listed tools must have. */
  code?: string;
  /** What listed tools must have. */
  owner?: string;
  backend?: string;
  tag?: string;
  /** Kinds of link that the graph leaves out, with commas between. */
  hide?: string;
}

/** The keys that choose which tools are listed. */
export const LIST_KEYS = ["q", "only", "code", "owner", "backend", "tag"] as const;

export function parseRoute(fragment: string): Route {
  return Object.fromEntries(new URLSearchParams(fragment.slice(1)));
}

export function hrefOf(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** A link that lists the tools that `route` asks for, whatever the reader had chosen before. */
export function listHref(route: Route): string {
  return `${hrefOf(route)}${LIST_KEYS.map((key) => (route[key] ? "" : `&${key}=`)).join("")}`;
}

/** Where a link leads: the reader's search and choices come along, unless it sets them. */
export function follow(
  { tool: _tool, view: _view, at: _at, group: _group, ...choices }: Route,
  href: string,
): Route {
  const target = parseRoute(href);
  return { ...target, ...choices, ...target };
}

export function membersOf(list: string | undefined): string[] {
  return list ? list.split(",") : [];
}

export function toggled(list: string | undefined, member: string): string {
  const members = membersOf(list);
  return (members.includes(member) ? members.filter((one) => one !== member) : [...members, member]).join(
    ",",
  );
}
