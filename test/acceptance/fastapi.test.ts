import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { overStdio } from "../serve/support.js";
import { describeNeeding } from "../support/needs.js";
import { tempDirectory, writeFiles } from "../support/project.js";
import { importInto } from "./project.js";

const python = process.env.TOOLC_PYTHON;
const LIBRARY_TOKEN = "token-of-the-test";
const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452fffe00", "hex").toString("base64");

describeNeeding(python, "TOOLC_PYTHON is not set", "a FastAPI service through toolc serve", () => {
  let [service, url, project, server] = [];
  const call = (name, args) => server.call(name, args);
  const effects = async () => (await fetch(`${url}/effects`)).json();
  const serve = (token) => overStdio(project.root, [], { env: { LIBRARY_URL: url, LIBRARY_TOKEN: token } });
  const edition = { kind: "print", pages: 90 };
  const create = (title, more) => call("create_book", { title, edition, published: null, ...more });

  beforeAll(async () => {
    service = spawn(python, ["-B", join(import.meta.dirname, "library.py")], {
      env: { LIBRARY_TOKEN },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [port] = await Promise.race([once(service.stdout, "data"), once(service, "exit")]);
    expect(service.exitCode).toBeNull();
    url = `http://127.0.0.1:${Number(port)}`;
    const folder = tempDirectory();
    writeFiles(folder, { "openapi.json": await (await fetch(`${url}/openapi.json`)).text() });
    project = await importInto(join(folder, "openapi.json"));
    server = await serve(LIBRARY_TOKEN);
  });
  afterAll(() => service.kill());

  test("each route is a tool with its function's name, and the import names the variables", () => {
    expect(server.names.toSorted().join(" ")).toBe(
      "charge_fine create_book create_loan delete_book download_cover download_scan get_book get_shelf " +
        "list_books review_book update_book upload_cover",
    );
    expect(project.printed).toMatch(/Set LIBRARY_URL and LIBRARY_TOKEN/);
  });

  test("a model's enums, unions, dates and nulls arrive, and its defaults are the server's", async () => {
    const given = {
      genre: "science",
      edition: { kind: "audio", minutes: 7.5 },
      published: "1859-11-24",
      shelf: "B2",
      tags: ["é"],
    };
    const { id } = await create("Origin", given);
    expect(await call("get_book", { book_id: id })).toEqual({
      id,
      title: "Origin",
      subtitle: null,
      ...given,
    });
    expect(await create("Plain", { shelf: 4 })).toMatchObject({
      genre: "novel",
      published: null,
      shelf: 4,
      tags: [],
    });
  });

  test("a PATCH changes what it is given, null included, and nothing else", async () => {
    const book = await create("Odes", { genre: "poetry", subtitle: "First" });
    expect(await call("update_book", { book_id: book.id, title: "Songs" })).toEqual({
      ...book,
      title: "Songs",
    });
    expect(await call("update_book", { book_id: book.id, subtitle: null })).toEqual({
      ...book,
      title: "Songs",
      subtitle: null,
    });
  });

  test("a list in the query filters, and `nextPage` leads through every page", async () => {
    for (const [index, genre] of ["poetry", "novel", "science", "poetry"].entries())
      await create(`New ${index}`, { genre, published: "2020-02-29" });
    const titles = [];
    for (let args = { genre: ["poetry", "science"], since: "2020-01-01", limit: 2 }; args; ) {
      const page = await call("list_books", args);
      titles.push(page.items.map(({ title }) => title));
      args = page.nextPage;
    }
    expect(titles).toEqual([["New 0", "New 2"], ["New 3"]]);
  });

  test("`nextPage` can be sent back when a list has one item", async () => {
    for (const title of ["Lays", "Hymns"]) await create(title, { genre: "poetry" });
    const first = await call("list_books", { genre: ["poetry"], limit: 1 });
    const second = await call("list_books", first.nextPage);
    expect(second).toMatchObject({ items: [{ genre: "poetry" }] });
    expect(second.items[0].id).toBeGreaterThan(first.items[0].id);
  });

  test("values in the path, a header and a cookie arrive as they were given", async () => {
    for (const theme of ["dark", "en:GB/a+b=="])
      expect(await call("get_shelf", { name: "A & B? 中", "x-branch": "North 2", theme })).toEqual({
        name: "A & B? 中",
        branch: "North 2",
        theme,
      });
  });

  test("a form arrives", async () => {
    const review = { text: "1 + 1 & more\n😀", stars: 4, moods: ["calm", "a,b"], spoiler: true };
    expect(await call("review_book", { book_id: (await create("Reviewed")).id, ...review })).toEqual(review);
  });

  test.each(["download_cover", "download_scan"])(
    "an upload comes back from %s byte for byte",
    async (name) => {
      const { id } = await create(name);
      const upload = { book_id: id, image: PNG, extras: ["YQ==", "YWI="], caption: "Früh" };
      expect(await call("upload_cover", upload)).toEqual({ sizes: [19, 1, 2], caption: "Früh" });
      const { content } = await server.client.callTool({ name, arguments: { book_id: id } });
      expect(content.at(-1)).toEqual({ type: "image", mimeType: "image/png", data: PNG });
    },
  );

  test("a 204 is a success, and a 404 gives the service's words", async () => {
    const { id } = await create("Gone");
    expect(await call("delete_book", { book_id: id })).toEqual({ status: 204 });
    const { error } = await call("get_book", { book_id: id });
    expect(error).toMatchObject({
      code: "BACKEND_REFUSED",
      details: expect.stringContaining(`No book has the id ${id}`),
    });
  });

  test("what the schema forbids is refused before it is sent, and a 422 says what else is wrong", async () => {
    const before = await effects();
    expect((await create("Empty", { edition: { kind: "print", pages: 0 } })).error.code).toBe(
      "INVALID_ARGUMENTS",
    );
    const { error } = await create("LOUD");
    expect(error).toMatchObject({
      code: "BACKEND_REFUSED",
      details: expect.stringMatching(/422.*title.*capitals/),
    });
    expect(await effects()).toEqual(before);
  });

  test("a wrong token is refused", async () => {
    const { error } = await (await serve("another-token")).call("list_books");
    expect(error.details).toMatch(/401.*Unknown token/);
  });

  test("a write that is sent twice runs once", async () => {
    await create("Twice");
    const before = await effects();
    expect((await create("Twice")).error.code).toBe("ALREADY_DONE");
    expect(await effects()).toEqual(before);
  });

  test("after a 502, a write with an Idempotency-Key is sent again under it, and happens once", async () => {
    const loan = { book_id: 1, due: "2030-01-02T03:04:05Z" };
    expect(await call("create_loan", loan)).toEqual(loan);
    expect(await effects()).toMatchObject({ "loan requests": 2, loans: 1 });
  });

  test("after a 502, a write without one is unknown, and no server sends it again", async () => {
    const fine = { member: "kim", cents: 250 };
    expect((await call("charge_fine", fine)).error.code).toBe("OUTCOME_UNKNOWN");
    for (const again of [server, await serve(LIBRARY_TOKEN)])
      expect((await again.call("charge_fine", fine)).error.code).toMatch(/UNKNOWN|DOUBT/);
    expect((await effects()).fines).toBe(1);
  });
});
