/** The page's whole state, which is the address's fragment: `#tool=get_order&provider=anthropic`. */
export interface Route {
  tool?: string;
  /** `overview` or `graph`. With neither this nor a tool, a phone shows the list and a wide screen the overview. */
  view?: string;
  /** The id of a section to scroll to. */
  at?: string;
  /** A tool whose group the graph draws. */
  group?: string;
  provider?: string;
  q?: string;
  /** Filters, with commas between. */
  only?: string;
  /** The code of a finding that listed tools must have. */
  code?: string;
  /** A tag that listed tools must have. */
  tag?: string;
  /** Kinds of link that the graph leaves out, with commas between. */
  hide?: string;
}

export function parseRoute(fragment: string): Route {
  return Object.fromEntries(new URLSearchParams(fragment.slice(1)));
}

export function hrefOf(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

/** Where a link leads: the reader's search and choices come along, unless it sets them. */
export function follow({ provider, q, only, code, tag, hide }: Route, href: string): Route {
  const target = parseRoute(href);
  return { ...target, provider, q, only, code, tag, hide, ...target };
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
