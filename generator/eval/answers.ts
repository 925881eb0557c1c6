import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../../runtime/providers/fields.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { type Connection, MAX_BYTES } from "./connection.js";

/** An answer, and the end of its line. */
const LARGEST_RECORDING = MAX_BYTES + 2;

/** A model's responses by request: a file for each, which holds neither the request nor a key. */
export class Answers {
  readonly requests = { sent: 0, cached: 0 };
  readonly #connection: Connection;
  readonly #folder: string | undefined;
  readonly #signal: AbortSignal;
  /** Equal requests get one answer even with no folder, so that what has not changed cannot differ by chance. */
  readonly #known = new Map<string, Promise<Fields>>();

  constructor(connection: Connection, folder: string | undefined, signal: AbortSignal) {
    this.#connection = connection;
    this.#folder = folder;
    this.#signal = signal;
  }

  /** Each `repetition` of a request has an answer of its own. */
  get(request: Fields, repetition: number): Promise<Fields> {
    const body = JSON.stringify(request);
    const key = hash("sha256", `${this.#connection.url} ${repetition} ${body}`).slice(0, 32);
    const answer = this.#known.get(key) ?? this.#find(key, body);
    this.#known.set(key, answer);
    return answer;
  }

  async #find(key: string, body: string): Promise<Fields> {
    const folder = this.#folder;
    const file = folder && join(folder, `${key}.json`);
    if (file && existsSync(file)) {
      this.requests.cached++;
      return this.#read(file);
    }
    const response = await this.#connection.send(body, this.#signal);
    this.requests.sent++;
    if (file) {
      mkdirSync(folder, { recursive: true });
      // A run that is interrupted must not leave half an answer.
      writeFileSync(`${file}.${process.pid}`, `${JSON.stringify(response)}\n`);
      renameSync(`${file}.${process.pid}`, file);
    }
    return response;
  }

  #read(file: string): Fields {
    const bytes = statSync(file).size <= LARGEST_RECORDING && readFileSync(file);
    const response = bytes && isUtf8(bytes) && this.#connection.responseIn(new TextDecoder().decode(bytes));
    if (response) return response;
    throw new UsageError(`${file} is not a recorded answer. Delete it, and the model is asked again.`);
  }
}
