import { getOwn } from "../../../runtime/core/json.js";

/** The most that is read of one text. */
const MAX_TEXT = 20_000;
const LONGEST_CODE = 70;

const BLOCK_TAG =
  /<\/?(?:p|br|div|ul|ol|dl|table|thead|tbody|blockquote|h\d|hr|details|summary|pre)\b[^<>]*>/gi;
const TAG = /<\/?([a-z][\w-]*)(?:\s[^<>]*)?\/?>/gi;
const LINK = /!?\[((?:[^[\]]|\[[^[\]]*\]){0,300})\](?:\((?:[^()]|\([^()]*\))*\)|\[([\w -]+)\](?![\w`[]))/g;
/** Looks like a value, and not like a word that is stressed. */
const VALUE = /^(?:true|false|null|[\w.-]*(?:[\d_.]|[a-z][A-Z])[\w.-]*|[A-Z]+)$/;
const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: " ",
  mdash: "-",
  ndash: "-",
  rsquo: "'",
  lsquo: "'",
};

/** Markdown or HTML as text that keeps only code spans, paragraphs and the bullets of lists. */
export function withoutMarkup(markup: string): string {
  const text = markup.slice(0, MAX_TEXT).replace(/\r\n?/g, "\n");
  return (
    text
      .replace(/```(?:\w*\n)?([\s\S]*?)```/g, (_, code: string) =>
        code.length > LONGEST_CODE ? "\n\n" : `\`${code.trim()}\``,
      )
      .replace(/<!--[\s\S]*?-->|^ *(?:#{1,6} .*|\[[^\]\n]+\]: .*|[-=|:][-=|: ]{2,})$/gm, "")
      .replace(/<\/?(?:code|tt)>/gi, "`")
      .replace(/<(?:li|tr|dt)\b[^<>]*>/gi, "\n- ")
      .replace(/<\/t[dh]>/gi, " ")
      .replace(BLOCK_TAG, "\n\n")
      // What is never closed, such as <host>, stands for a value, and so does what a code span starts with.
      .replace(TAG, (tag, name: string, at: number, all: string) =>
        name === "img" || name === "var" || (text.includes(`</${name}>`) && !isInCode(all, at)) ? "" : tag,
      )
      // `[a-z][0-9]` and `list[0](x)` are no links.
      .replace(LINK, (whole, label: string, id: string | undefined, at: number, all: string) =>
        isInCode(all, at) || (id !== undefined && (/[\w\]]/.test(all[at - 1] ?? "") || /^\w-\w/.test(id)))
          ? whole
          : label,
      )
      .replace(/<(https?:[^\s<>]+)>/g, "$1")
      .replace(/\*\*([^\s*][^*]{0,300})\*\*/g, (_, bold: string, at: number, all: string) => {
        const isListed =
          /^[\w.-]+$/.test(bold) && /(?:[-*,:]|\bor|\bto) $/.test(all.slice(Math.max(0, at - 4), at));
        return (isListed || VALUE.test(bold)) && !/^not(e|)$/i.test(bold) ? `\`${bold}\`` : bold;
      })
      .replace(/(?<=^|[\s(])([*_])(\w[^*_\n]{0,200})(?<=\S)\1(?=$|[\s.,:;)])/gm, "$2")
      .replace(/^ *> ?/gm, "")
      .replace(/^ *\|(.*)\| *$/gm, (_, row: string) => `- ${row.replace(/ ?\| ?/g, " ")}`)
      .replace(/&#(\d{2,5}|x[\da-f]{2,4});/gi, (_, code: string) => String.fromCodePoint(Number(`0${code}`)))
      .replace(/&(\w+);/g, (whole, name: string) => getOwn(ENTITIES, name) ?? whole)
  );
}

function isInCode(text: string, at: number): boolean {
  return text.slice(text.lastIndexOf("\n", at) + 1, at).split("`").length % 2 === 0;
}
