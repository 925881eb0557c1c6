import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { contract } from "../support/project.js";

// Tools with correct executors, and sandboxes that use none of the optional keys. `is(fault)` switches a fault on.

const object = (properties, required = Object.keys(properties)) => ({ type: "object", required, properties });
const text = (maxLength, more = {}) => ({ type: "string", maxLength, ...more });
const integer = (minimum, maximum, more = {}) => ({ type: "integer", minimum, maximum, ...more });
const list = (items, more = {}) => ({ type: "array", items, ...more });
const oneOf = (...members) => ({ type: "string", enum: members });
const error = (kind) => ({ kind, message: "It cannot be done.", repair: "Try another." });
const MISSING = error("RESOURCE_NOT_FOUND");
const write = (more) => ({ class: "non_idempotent_write", ...more });
const ID = text(40, { minLength: 1 });
const NOTE = object({ id: ID, title: text(60), tags: list(text(20)) });

export const CONTRACTS = [
  contract("get_note", { input: object({ id: ID }), output: NOTE, errors: { MISSING } }),
  contract("find_notes", {
    input: object(
      {
        query: text(30),
        sort: oneOf("title", "age", "size"),
        limit: integer(0, 50, { default: 10 }),
        deep: { type: "boolean" },
      },
      [],
    ),
    output: object({ notes: list(NOTE), mean_length: { type: "number" } }),
  }),
  contract("add_note", {
    idempotency: write({ resend: true }),
    input: object(
      {
        title: text(60, { minLength: 1 }),
        tags: list(text(20), { maxItems: 5 }),
        remind: {
          anyOf: [
            { type: "null" },
            object({ on: { type: "string", format: "date" }, by: oneOf("mail", "push") }, ["on"]),
          ],
        },
        fields: { type: "object", additionalProperties: text(10) },
      },
      ["title"],
    ),
    output: object(
      { id: ID, title: text(60), at: { type: "integer" }, again_on: { type: "string", format: "date" } },
      ["id", "title", "at"],
    ),
  }),
  contract("balance_in_yen", {
    input: object({ account_id: ID }),
    output: object({ yen: { type: "number" } }),
    errors: { MISSING },
  }),
  contract("withdraw", {
    idempotency: write({ resend: true }),
    input: object({ cents: integer(1, 5000) }),
    errors: { REFUSED: error("INVALID_ARGUMENT") },
  }),
  contract("retitle", {
    idempotency: "idempotent_write",
    input: object({ id: ID, title: text(60), tag: text(20) }, ["id", "title"]),
    output: object({ id: ID }),
    errors: { MISSING },
  }),
  contract("drop_note", {
    idempotency: "idempotent_write",
    input: object({ id: ID }),
    output: object({ dropped: { type: "boolean" } }),
  }),
  contract("order", {
    idempotency: write(),
    approval: "required",
    dependsOn: [{ tool: "get_product", required: true }],
    input: object(
      {
        lines: list(object({ sku: ID, count: integer(1, 9) }), { minItems: 1, maxItems: 4 }),
        pin: text(8, { "x-sensitive": true }),
      },
      ["lines"],
    ),
    output: object({ order_id: ID, left: integer(0, 99) }),
    errors: { MISSING, SOLD_OUT: error("CONFLICT") },
  }),
  contract("get_product", {
    input: object({ sku: ID, currency: oneOf("EUR", "USD") }, ["sku"]),
    output: object({ name: text(30), price: { type: "number" }, request: { type: "integer" }, trace: ID }),
    errors: { MISSING },
  }),
  contract("list_reviews", { output: list(object({ id: ID, author: ID, text: text(80) })) }),
  contract("list_posts", {
    purpose: "List the public posts.",
    output: list(object({ id: ID, text: text(80) })),
  }),
  contract("busy_times", { output: list(object({ room: ID, from: text(30) })) }),
  contract("list_seats", { output: list(object({ id: ID, deck: ID })) }),
  contract("roll", {
    output: object({ face: integer(1, 6), second: { type: "integer" }, faces: list(integer(1, 6)) }),
  }),
  contract("save_file", {
    idempotency: "idempotent_write",
    input: object({ id: ID, body: text(40) }),
    output: object({ id: ID }),
  }),
  contract("set_light", {
    idempotency: "idempotent_write",
    input: object({ id: oneOf("hall"), on: { type: "boolean" } }),
  }),
  contract("transfer", {
    idempotency: write(),
    input: object({ from: ID, to: ID, cents: integer(1, 5000) }),
    output: object({ balance: integer(0, 9999) }),
    errors: { MISSING, REFUSED: error("INVALID_ARGUMENT"), LOCKED: error("TEMPORARY_UNAVAILABLE") },
  }),
  contract("ship", {
    idempotency: write(),
    input: object({ city: text(20) }),
    output: object({ parcel_id: ID, label: ID, seq: { type: "integer" } }),
  }),
  contract("report", { input: object({}), output: object({ pages: integer(0, 99) }) }),
  contract("reindex", {
    idempotency: "repeatable_write",
    input: object({}),
    errors: { STOPPED: error("CONFLICT") },
  }),
];

function setUp() {
  const note = (owner, title, tags) => ({ id: `n_${randomUUID()}`, owner, title, tags });
  const notes = [
    note("ada", "Dentist on Monday", ["health"]),
    note("ada", "Untagged", null),
    note("ben", "Gift ideas", []),
  ];
  const db = {
    notes: new Map(notes.map((one) => [one.id, one])),
    products: new Map([
      ["mug", { name: "Blue mug", price: 9, stock: 3 }],
      ["pen", { name: "Fountain pen", price: 30, stock: 50 }],
    ]),
    orders: [{ id: "o1", customer_id: "ada", key: "", lines: [{ sku: "mug", name: "Blue mug" }] }],
    reviews: [{ id: "r1", author: "ada", text: "A fine mug" }],
    posts: [{ id: "p1", user_id: "ada", text: "Hello, all" }],
    bookings: [{ id: "b1", owner: "ada", room: "attic", from: "2027-01-04T09:00:00Z" }],
    files: [{ id: "todo.txt", owner: "ada", body: "Old text" }],
    lights: { hall: { id: "hall", on: false, updated_by: "ada" } },
    accounts: [
      { id: "acc_a", owner: "ada", cents: 1000 },
      { id: "acc_b", owner: "ben", cents: 0 },
    ],
    seats: [
      { id: "12A", deck: "upper", user: "ada" },
      { id: "12B", deck: "lower", user: null },
    ],
    parcels: {},
    indexed: [],
  };
  return { db, first: notes[0].id, done: new Map(), cache: new Map(), locks: new Set(), requests: 0 };
}

const world = (succeeds, fails = {}) => ({
  principal: { id: "ada" },
  setUp,
  snapshot: ({ db }) => db,
  succeeds: succeeds.map((input) => ({ input })),
  fails: Object.fromEntries(Object.entries(fails).map(([code, input]) => [code, { input }])),
});

export const SANDBOXES = {
  get_note: world([({ first }) => ({ id: first })], { MISSING: { id: "none" } }),
  find_notes: world([{ query: "Dentist", limit: 10 }]),
  add_note: world([{ title: "Call Kim", tags: ["work"] }]),
  balance_in_yen: world([{ account_id: "acc_a" }]),
  withdraw: world([{ cents: 300 }]),
  retitle: world([({ first }) => ({ id: first, title: "New" })]),
  drop_note: world([({ first }) => ({ id: first })]),
  order: world([{ lines: [{ sku: "mug", count: 2 }] }], { SOLD_OUT: { lines: [{ sku: "mug", count: 9 }] } }),
  get_product: world([{ sku: "mug" }]),
  list_reviews: world([{}]),
  list_posts: world([{}]),
  busy_times: world([{}]),
  list_seats: world([{}]),
  roll: world([{}]),
  save_file: world([{ id: "todo.txt", body: "New text" }]),
  set_light: world([{ id: "hall", on: true }]),
  transfer: world([{ from: "acc_a", to: "acc_b", cents: 600 }], {
    REFUSED: { from: "acc_a", to: "acc_b", cents: 5000 },
  }),
  ship: world([{ city: "Kiel" }]),
  report: world([{}]),
  reindex: world([{}]),
};

export function executorsWith(fault?: string) {
  const is = (name) => name === fault;
  const latency = () => sleep(1);
  const shown = ({ id, title, tags }) => ({
    id,
    title,
    tags: is("a record's null is passed on") ? tags : (tags ?? []),
  });
  const ownNote = (id, { context, principal }, unchecked) => {
    const note = context.db.notes.get(id);
    return note?.owner === principal.id || unchecked ? note : undefined;
  };
  let current: unknown;

  return {
    get_note: {
      async run({ id }, ctx) {
        const { cache } = ctx.context;
        if (is("a cache ignores the principal") && cache.has(id)) return cache.get(id);
        current = ctx;
        await latency();
        const note = ownNote(
          id,
          is("the principal is kept outside the call") ? current : ctx,
          is("anyone reads a record"),
        );
        const other = ctx.context.db.notes.get(id);
        if (!note && is("an error names a record's owner")) ctx.fail("MISSING", { held_by: other?.owner });
        if (!note)
          ctx.fail("MISSING", is("an error shows another's record") ? { title: other?.title } : undefined);
        cache.set(id, shown(note));
        return shown(note);
      },
    },
    find_notes: {
      run({ query = "", sort, limit, deep }, { context, principal }) {
        const matches = (title) =>
          is("text is taken for a regular expression")
            ? new RegExp(query).test(title)
            : title.includes(query);
        const isOpen = is("anyone lists all records") || (is("an option drops the filter by owner") && deep);
        const found = [...context.db.notes.values()].filter(
          (note) => (isOpen || note.owner === principal.id) && matches(note.title),
        );
        if (is("an enum member has no case") && sort === "size") throw new Error("Unknown order.");
        if (is("two options do not go together") && sort === "age" && deep) throw new Error("No index.");
        if (is("a read writes for one option") && sort === "title") context.db.indexed.push(1);
        if (is("text is taken for a URL")) decodeURIComponent(query);
        if (is("zero is not expected") && limit === 0) throw new RangeError("Empty page.");
        const total = found.reduce((sum, { title }) => sum + title.length, 0);
        return {
          notes: found.slice(0, limit).map(shown),
          mean_length: total / (is("no match gives NaN") ? found.length : found.length || 1),
        };
      },
    },
    add_note: {
      async run({ title, tags, remind, fields = {} }, ctx) {
        const { db, done } = ctx.context;
        const key = is("the arguments stand in for the key") ? title + ctx.principal.id : ctx.idempotencyKey;
        const isChecked = !is("the key is ignored") && !(is("the key is ignored on one path") && remind);
        const earlier = done.get(key);
        await latency();
        const seen = is("the key is looked up before a wait") ? earlier : done.get(key);
        if (seen && isChecked) return is("a resend makes up an id") ? { ...seen, id: randomUUID() } : seen;
        if (is("an optional field is assumed")) tags.join();
        if (is("an empty list is not expected")) tags?.reduce((a, b) => a + b);
        if (is("a repeated item is not expected") && tags && new Set(tags).size < tags.length)
          throw new Error("UNIQUE");
        if (is("null is not expected") && remind !== undefined) String(remind.on);
        if (is("a nested enum member has no case") && remind?.by === "push") throw new Error("No channel.");
        if (is("text must be Latin-1")) btoa(title);
        if (is("a map's key is looked up among inherited ones"))
          for (const name of Object.keys(fields)) (({})[name] ?? []).push(1);
        if (is("a text reaches the prototype"))
          Object.assign(title === "__proto__" ? {}[title] : {}, { touched: true });
        const id = `n_${randomUUID()}`;
        db.notes.set(id, { id, owner: ctx.principal.id, title, tags: tags ?? [], at: Date.now() });
        const output = {
          id,
          title: is("the longest text grows") ? `${title}.` : title,
          at: Math.floor(Date.now() / 1000),
        };
        if (remind)
          output.again_on = is("a leap day is moved by a year") ? `2031${remind.on.slice(4)}` : remind.on;
        done.set(key, output);
        return output;
      },
      reconcile(_input, { context: { done }, idempotencyKey }) {
        const own = done.get(idempotencyKey);
        const latest = [...done.values()].at(-1);
        if (is("reconcile finds any record") && latest) return { state: "succeeded", output: latest };
        if (!own || (is("reconcile misses one form") && own.again_on)) return { state: "failed" };
        return { state: "succeeded", output: is("reconcile gives the latest record") ? latest : own };
      },
    },
    balance_in_yen: {
      run({ account_id }, { context, principal, fail }) {
        const account = context.db.accounts.find(({ id }) => id === account_id);
        const isAllowed = account?.owner === principal.id || is("anyone gets a figure from a record");
        return account && isAllowed ? { yen: account.cents * 1.6 } : fail("MISSING");
      },
    },
    withdraw: {
      run({ cents }, { context: { db, done }, principal, idempotencyKey, fail }) {
        const account = db.accounts.find(({ owner }) => owner === principal.id) ?? fail("REFUSED");
        if (done.has(idempotencyKey) && !is("the key is looked up after the rules")) return;
        if (cents > account.cents) fail("REFUSED");
        if (!done.has(idempotencyKey)) account.cents -= cents;
        done.set(idempotencyKey, true);
      },
    },
    retitle: {
      run({ id, title, tag }, ctx) {
        const note =
          ownNote(id, ctx, is("anyone changes a record")) ??
          ctx.fail(is("an error is undeclared") ? "GONE" : "MISSING");
        note.title = title;
        const tags = [...(note.tags ?? []), tag];
        if (tag !== undefined) note.tags = is("an option appends") ? tags : [...new Set(tags)];
        return { id };
      },
    },
    drop_note: {
      run({ id }, ctx) {
        const dropped = !!ownNote(id, ctx, is("anyone removes a record")) && ctx.context.db.notes.delete(id);
        return is("a repeat has no output") && !dropped ? undefined : { dropped };
      },
    },
    order: {
      async run({ lines, pin }, ctx) {
        const { db } = ctx.context;
        const early = { id: `o${db.orders.length + 1}`, stock: db.products.get("mug").stock };
        await latency();
        const stock = new Map([...db.products].map(([sku, product]) => [sku, product.stock]));
        if (is("stock is read before a wait")) stock.set("mug", early.stock);
        for (const { sku, count } of lines) {
          if (!stock.has(sku)) ctx.fail("MISSING", is("an error quotes a secret") ? { pin } : undefined);
          if (stock.get(sku) < count) ctx.fail("SOLD_OUT");
          stock.set(sku, stock.get(sku) - count);
          if (is("a failure leaves the earlier items")) db.products.get(sku).stock = stock.get(sku);
        }
        for (const [sku, left] of stock) db.products.get(sku).stock = left;
        const id = is("an id is drawn before a wait") ? early.id : `o${db.orders.length + 1}`;
        db.orders.push({ id, customer_id: ctx.principal.id, key: ctx.idempotencyKey, lines });
        await latency();
        return { order_id: id, left: db.products.get("mug").stock };
      },
    },
    get_product: {
      async run(input, ctx) {
        const { db, cache } = ctx.context;
        current = input;
        await latency();
        const { sku, currency } = is("the input is kept outside the call")
          ? { ...input, currency: current.currency }
          : input;
        const { name, price } = db.products.get(sku) ?? ctx.fail("MISSING");
        const key = is("a cache ignores an argument") ? sku : `${sku} ${currency}`;
        if (!cache.has(key)) cache.set(key, currency === "USD" ? price * 2 : price);
        return { name, price: cache.get(key), request: ++ctx.context.requests, trace: randomUUID() };
      },
    },
    list_reviews: { run: (_input, { context }) => context.db.reviews },
    list_posts: { run: (_input, { context }) => context.db.posts },
    busy_times: { run: (_input, { context }) => context.db.bookings },
    list_seats: { run: (_input, { context }) => context.db.seats },
    roll: {
      async run() {
        await sleep(10);
        const face = 1 + Math.floor(Math.random() * 6);
        return { face, second: Math.floor(Date.now() / 1000), faces: Array(face).fill(face) };
      },
    },
    save_file: {
      run({ id, body }, { context: { db }, principal }) {
        const file = db.files.find(
          (one) => one.id === id && (one.owner === principal.id || is("names are shared by all")),
        );
        if (file) file.body = body;
        else db.files.push({ id, owner: principal.id, body });
        return { id };
      },
    },
    set_light: {
      run: ({ id, on }, { context, principal }) =>
        Object.assign(context.db.lights[id], { on, updated_by: principal.id }),
    },
    transfer: {
      async run({ from, to, cents }, ctx) {
        const { db, locks } = ctx.context;
        const [payer, payee] = [from, to].map(
          (id) => db.accounts.find((one) => one.id === id) ?? ctx.fail("MISSING"),
        );
        if (payer.owner !== ctx.principal.id && !is("anyone spends from an account")) ctx.fail("MISSING");
        if (from === to && is("two equal fields are not expected")) throw new Error("Deadlock.");
        if (cents > payer.cents && is("an error leaves a lock held")) locks.add(from);
        if (cents > payer.cents || from === to) ctx.fail("REFUSED");
        if (locks.has(from) && !is("a balance is checked without a lock")) ctx.fail("LOCKED");
        locks.add(from);
        await latency();
        payer.cents -= cents;
        payee.cents += cents;
        locks.delete(from);
        return { balance: Math.max(0, payer.cents) };
      },
    },
    ship: {
      async run({ city }, { context }) {
        const { parcels } = context.db;

        const parcel_id = `p${++context.requests}`;
        current = parcel_id;
        await latency();
        if (is("a second call throws") && Object.keys(parcels).length > 0) throw new Error("UNIQUE");
        const label = `LABEL-${++context.requests}`;
        parcels[parcel_id] = { city, label, seq: ++context.requests };
        return {
          ...parcels[parcel_id],
          parcel_id: is("the new id is kept outside the call") ? current : parcel_id,
        };
      },
    },
    report: {
      async run(_input, { signal }) {
        for (let page = 0; page < 8; page++) {
          if (signal.aborted && is("an abort gives half an output")) return {};
          if (!is("a read ignores the abort")) signal.throwIfAborted();
          await sleep(20);
        }
        return { pages: 8 };
      },
    },
    reindex: {
      async run(_input, ctx) {
        const signal =
          is("a write ignores the abort") || is("work goes on behind an abort") ? undefined : ctx.signal;
        const work = async () => {
          for (let step = 0; step < 8; step++) {
            ctx.context.db.indexed.push(step);
            await sleep(20, undefined, { signal });
          }
        };
        if (is("an abort is reported as no change")) return work().catch(() => ctx.fail("STOPPED"));
        if (!is("work goes on behind an abort")) return work();
        return Promise.race([
          work(),
          new Promise((_, reject) => ctx.signal.addEventListener("abort", reject)),
        ]);
      },
    },
  };
}
