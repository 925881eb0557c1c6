import { isEmpty, parsedOrText, pieceOf } from "./arguments.js";
import { checkStreamLimit } from "./blocks.js";
import { type Fields, fieldsOf, isBlank, textOf, update, wordOf } from "./fields.js";

/** Joins the fragments of streamed calls, whose index, id and name may each be missing, repeated or late. */
export class ChatCalls {
  readonly #drafts: Draft[] = [];
  readonly #byId = new Map<string, Draft>();
  readonly #byIndex = new Map<unknown, Draft>();
  #last: Draft | undefined;

  add(fragment: Fields): void {
    const body = fieldsOf(fragment.function ?? fragment.custom);
    const text = pieceOf(body.arguments ?? body.input);
    const index = fragment.index ?? undefined;
    const id = wordOf(fragment.id);
    const name = textOf(body.name);
    let draft = this.#continued(index, id, name);
    if (!draft && !id && !name && isBlank(text)) return;
    if (draft && name && draft.name && name !== draft.name) {
      // A server that gives ids would have given one to a new call, so this is more of the name.
      if (draft.id && !id && draft.text === "") draft.name += name;
      else draft = undefined;
    }
    if (draft && !draft.id && draft.isClosed) {
      // Without ids, a repeated name opens a call only if new arguments follow it.
      draft.namedAgain ||= name !== "";
      if (draft.namedAgain && !isBlank(text)) draft = this.#open(draft.name);
    }
    // Without indexes, a server that sends each call whole may give them all one id.
    if (draft?.pieces === 1 && index === undefined && name && isWhole(draft.text) && isWhole(text)) {
      draft = undefined;
    }
    if (!draft) {
      draft = this.#open(name);
      if (index !== undefined) draft.follows = this.#byIndex.get(index);
    }
    draft.name ||= name;
    draft.id ??= id;
    draft.append(text);
    update(draft.fields, fragment, "index", "id", "function", "custom", ...(fragment.type ? [] : ["type"]));
    update(draft.body, body, "name", "arguments", "input");
    if (id) this.#byId.set(id, draft);
    this.#byIndex.set(index, draft);
    this.#last = draft;
  }

  /** `areClosed`: whether the arguments of every call have reached their last bracket. */
  finish(): { calls: Fields[]; areClosed: boolean } {
    const drafts = joinStrays(this.#drafts);
    const calls = drafts.map(({ fields, body, id = "", name, text }) =>
      fields.type === "custom"
        ? { id, ...fields, custom: { ...body, name, input: text } }
        : { id, ...fields, function: { ...body, name, arguments: text } },
    );
    return { calls, areClosed: drafts.every(({ isClosed }) => isClosed) };
  }

  #open(name: string): Draft {
    const draft = new Draft(name);
    checkStreamLimit("blocks", this.#drafts.push(draft));
    return draft;
  }

  #continued(index: unknown, id: string | undefined, name: string): Draft | undefined {
    const placed = index === undefined ? this.#last : this.#byIndex.get(index);
    if (!id || placed?.id === id) return placed;
    const known = this.#byId.get(id);
    // A known id with a name, under a new index, is a second call that shares the id.
    if (known) return placed || !name ? known : undefined;
    return placed && !placed.id && !(name && placed.name) ? placed : undefined;
  }
}

/**
 * Some servers change the id in the middle of a call, so what never got a name is the rest of the open call at
 * its index. That shows only at the end, since a name may come late.
 */
function joinStrays(drafts: readonly Draft[]): Draft[] {
  const joinedTo = new Map<Draft | undefined, Draft>();
  for (const draft of drafts) {
    const earlier = joinedTo.get(draft.follows) ?? draft.follows;
    if (draft.name || !earlier?.name || (earlier.isClosed && !isBlank(draft.text))) continue;
    earlier.append(draft.text);
    joinedTo.set(draft, earlier);
  }
  return drafts.filter((draft) => !joinedTo.has(draft));
}

/** `{}` does not count: some servers send it as a placeholder before the real arguments. */
function isWhole(text: string): boolean {
  const parsed = parsedOrText(text);
  return typeof parsed !== "string" && !isEmpty(parsed);
}

class Draft {
  readonly fields: Fields = { type: "function" };
  readonly body: Fields = {};
  id: string | undefined;
  name: string;
  text = "";
  namedAgain = false;
  pieces = 0;
  /** The call that had this one's index before it. */
  follows: Draft | undefined;
  /** Whether the text has closed its outermost bracket. */
  isClosed = false;
  #depth = 0;
  #inString = false;
  #escaped = false;

  constructor(name: string) {
    this.name = name;
  }

  append(piece: string): void {
    this.text += piece;
    this.pieces++;
    for (const character of piece) {
      if (this.#escaped) this.#escaped = false;
      else if (character === '"') this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = character === "\\";
      else if (character === "{") this.#depth++;
      else if (character === "}" && --this.#depth === 0) this.isClosed = true;
    }
  }
}
