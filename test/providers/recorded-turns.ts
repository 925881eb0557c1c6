// Compares an echoed turn with the one that another client sent back and the provider accepted. It shares no code
// with the runtime.

const isResult = ({ role, type }) =>
  ["user", "tool", "system", "developer"].includes(role) || type === "function_call_output";

/** The model's turn: what comes before the first result or new message. */
export function turnOf(messages) {
  const end = messages.findIndex(isResult);
  return end < 0 ? messages : messages.slice(0, end);
}

const camelCase = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const DATA = ["arguments", "args", "input"];

function sorted(value) {
  if (Array.isArray(value)) return value.map(sorted);
  if (typeof value !== "object" || value === null) return value;
  return Object.keys(value)
    .sort()
    .map((key) => [key, sorted(value[key])]);
}

/** Every value with its path, in order, without the differences of spelling that no provider minds. */
function factsOf(protocol, value, path = "") {
  if (value instanceof Uint8Array) return [[path, Buffer.from(value).toString("base64")]];
  if (Array.isArray(value)) return value.flatMap((item) => factsOf(protocol, item, path));
  if (value === null || value === undefined || value === "" || value === false) return [];
  if (typeof value !== "object") return [[path, value]];
  return Object.entries(value).flatMap(([written, member]) => {
    const key = protocol === "gemini" ? camelCase(written) : written;
    const at = `${path}.${key}`;
    if (DATA.includes(key)) {
      const parsed =
        typeof member === "string" && /^(\{.*\}|null)$/s.test(member) ? JSON.parse(member) : member;
      return [[at, JSON.stringify(sorted(parsed ?? {}))]];
    }
    if (key === "thoughtSignature") return [[at, member.replaceAll("-", "+").replaceAll("_", "/")]];
    if (key === "content" && member && typeof member === "string")
      return factsOf(protocol, [{ type: "text", text: member }], at);
    return factsOf(protocol, member, at);
  });
}

const stringsIn = (value) =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [value];

/** What clients add of their own accord, and so no echo can be expected to hold. */
function isClientsOwn([path, value], { protocol, payload }, echoed) {
  if (/\.(id|call_id)$/.test(path)) return !stringsIn(payload).includes(value);
  if (protocol !== "openai-chat") return path === ".role" && !echoed.some(([at]) => at === path);
  if (path === ".tool_calls.index") return true;
  // Some send the reasoning under both of its names, or between tags in the text.
  const reasoning = echoed.find(([at]) => /^\.reasoning(_content)?$/.test(at))?.[1];
  if (/^\.reasoning(_content)?$/.test(path) && value === reasoning)
    return !JSON.stringify(payload).includes(`"${path.slice(1)}":"`);
  return path === ".content.text" && value === `<think>\n${reasoning}\n</think>`;
}

/** The paths at which the accepted turn holds a value that the echo lacks, or has in another order. */
export function missingFrom(messages, row) {
  const echoed = factsOf(row.protocol, turnOf(messages));
  const missing = new Set();
  const cursors = new Map();
  for (const fact of factsOf(row.protocol, turnOf(row.next.items))) {
    const [path, value] = fact;
    if (path === ".content.type" && value === "text") continue;
    const from = cursors.get(path) ?? 0;
    const found = echoed.findIndex(([at, held], index) => index >= from && at === path && held === value);
    if (found >= 0) cursors.set(path, found + 1);
    else if (!isClientsOwn(fact, row, echoed)) missing.add(path);
  }
  return [...missing].sort();
}
