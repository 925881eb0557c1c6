import type { Attachment, ModelProvider } from "../gateway/api/index.js";
import { asWords, pdfName, placeOf, sourceLabel } from "../gateway/api/showing.js";
import type { TaskHost } from "../gateway/host.js";

/** How a framework writes the parts of a result. */
export interface PartForm<Part> {
  /** Undefined unless the part holds a file's data. */
  fileOf(part: Part): Attachment | undefined;
  text(text: string): Part;
  named(part: Part, name: string): Part;
}

/** Puts the files of one turn's results where a model takes them. */
export class FilePlacer<Part> {
  /** The parts of a user's message that must follow the results. */
  readonly after: Part[] = [];
  /** The server wants an assistant's message before that one. */
  needsAssistant = false;
  readonly #provider: ModelProvider;
  readonly #model: string | undefined;
  readonly #form: PartForm<Part>;

  constructor(host: TaskHost, model: string | undefined, form: PartForm<Part>) {
    this.#provider = host.info.provider as ModelProvider;
    this.#model = model;
    this.#form = form;
  }

  /** Returns the parts that stay in the result. */
  place(parts: readonly Part[], tool: string, callId: string): Part[] {
    const form = this.#form;
    return parts.flatMap((part): Part[] => {
      const file = form.fileOf(part);
      if (!file) return [part];
      const place = placeOf(this.#provider, this.#model, file);
      // Frameworks drop or mislabel text files.
      if (!place || place.kind === "text") return [form.text(asWords(file))];
      const named = place.kind === "pdf" ? form.named(part, pdfName(file)) : part;
      if (place.side === "inside") return [named];
      this.needsAssistant ||= place.needsAssistant === true;
      this.after.push(form.text(sourceLabel(tool, callId)), named);
      return [];
    });
  }
}
