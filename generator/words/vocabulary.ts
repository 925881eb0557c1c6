import { phrases, wordSet } from "./words.js";

/** English words that carry no subject of their own. */
export const STOP_WORDS = wordSet(`
  a an the this that these those its it their your you our my of to for from with by in into on at as and or
  if is are be been was will can may should must which what who whose when where whether how all any each
  every one some only also not no so than then there has have does do s about within using via through`);

/** Words that pad a name or a purpose without telling tools apart. */
export const FILLER = wordSet(`
  tool function api endpoint method use used call allow let specified specific given provided particular
  certain single existing new current available relevant requested info information detail detailed data
  full complete basic simple v id user's`);

/** Verbs of one class ask for the same thing. */
const READING = {
  get: "get fetch retrieve read show view describe lookup look return obtain display inspect load pull getter",
  find: "find search list query browse locate enumerate discover searcher",
  other: `check count compare calculate compute estimate validate preview analyze analyse explain summarize
    summarise download export convert translate resolve tell`,
};
const WRITING = {
  create: "create add insert make register post submit raise",
  update: "update edit modify change patch amend alter set adjust revise correct overwrite",
  delete: "delete remove destroy erase purge drop wipe discard",
  cancel: "cancel void abort revoke terminate",
  send: "send email notify dispatch",
  refund: "refund reimburse repay",
  pay: "pay charge bill debit",
  buy: "buy purchase",
  book: "book reserve",
  write: "write save store persist",
  other: `upsert append replace rename move upload publish deploy merge assign unassign approve reject archive
    restore reset enable disable activate deactivate suspend close reopen mark grant transfer withdraw deposit
    sell subscribe unsubscribe invite ban block lock unlock install uninstall restart kill clear truncate
    schedule reschedule redeem renew increment decrement rotate escalate acknowledge deduct consume allocate
    invalidate flag record sync synchronize issue enqueue enroll enrol attach detach decline expire`,
};

interface Verb {
  /** The same for verbs that mean the same. */
  meaning: string;
  writes: boolean;
}

const VERBS = new Map<string, Verb>(
  [READING, WRITING].flatMap((classes) =>
    Object.entries(classes).flatMap(([meaning, words]) =>
      [...wordSet(words)].map((word): [string, Verb] => [
        word,
        { meaning: meaning === "other" ? word : meaning, writes: classes === WRITING },
      ]),
    ),
  ),
);

export function verbOf(word: string | undefined): Verb | undefined {
  return word === undefined ? undefined : VERBS.get(word);
}

/** Verbs that are as often nouns, so that `charge_history` or `block_children` says nothing of a write. */
export const ALSO_NOUNS = wordSet(`
  post set change patch drop email dispatch refund charge bill debit purchase book reserve store archive
  transfer deposit block lock schedule grant invite ban mark register raise close clear merge deploy void make
  correct add move flag record sync issue`);

export const ID_WORDS = wordSet("id identifier uuid guid");

/** What follows is a sample, not the whole truth. */
export const EXAMPLE_CUE = phrases(`e\\.?g\\.?, ex\\., for example, for instance, examples?, such as, like,
  including, includes?, among others, common(?:ly)?, typical(?:ly)?, usually, often, popular, recommended,
  suggested`);

/** Stands where a description was meant to be written. */
export const PLACEHOLDER = /^(?:todo|tbd|fixme|n\/a|none|xxx|[-.?])[-.?:!\s]*$/i;

export const NEGATION = phrases("no, not, never, without, cannot, nor, nothing, \\w+n['’]t");
