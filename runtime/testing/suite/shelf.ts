import type { Tool, Tools } from "../../core/tool.js";
import { loadSubject, type Subject } from "./subject.js";

/** A test runner compiles modules in one process and runs tests in another. This many tools keep both busy. */
const AHEAD = 12;

/** Loads tools as their tests come up, so that a run of one tool's tests does not wait for all the others. */
export class Shelf {
  readonly #tools: Tool[];
  readonly #subjects = new Map<Tool, Promise<Subject>>();

  constructor(tools: Tools) {
    this.#tools = Object.values(tools);
  }

  get(name: string): Promise<Subject> {
    const index = this.#tools.findIndex((tool) => tool.name === name);
    const [wanted, ...next] = this.#tools.slice(index, index + AHEAD).map((tool) => this.#load(tool));
    // A tool that cannot be loaded fails its own tests.
    for (const subject of next) subject.catch(() => {});
    return wanted as Promise<Subject>;
  }

  all(): Promise<Subject[]> {
    return Promise.all(this.#tools.map((tool) => this.#load(tool)));
  }

  #load(tool: Tool): Promise<Subject> {
    const subject = this.#subjects.get(tool) ?? loadSubject(tool);
    this.#subjects.set(tool, subject);
    return subject;
  }
}
