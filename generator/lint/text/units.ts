import { wordSet, wordsOf } from "../../words/words.js";

export type Dimension = "time" | "money" | "length" | "weight" | "size" | "share" | "other";

export interface Unit {
  name: string;
  dimension: Dimension;
}

/** Each unit's spellings, separated by `|`; the first is its name. */
const SPELLINGS: Record<Dimension, string> = {
  time: `nanoseconds ns nanos | microseconds micros | milliseconds ms msec millis | seconds sec secs |
    minutes mins | hours hr hrs | days | weeks | months | years | nights`,
  money: `cents minor smallest pence pennies | dollars usd | euros eur | yen jpy | yuan cny rmb | rupees inr |
    gbp sterling | chf | cad | aud | satoshis sats | wei gwei | lamports | btc | eth | credits | major`,
  length: `millimetres millimeters mm | centimetres centimeters cm | metres meters | kilometres kilometers km |
    miles mi | feet foot ft | inches | yards | pixels px | points pt`,
  weight: "milligrams mg | grams | kilograms kg kilos | pounds lb lbs | ounces oz | tonnes tons",
  size: `bytes | kilobytes kb kib | megabytes mb mib | gigabytes gb gib | terabytes tb | bits |
    characters chars | words | tokens | lines`,
  share: "percent percentage pct | fraction ratio proportion multiplier factor | bps basis",
  other: `celsius | fahrenheit | kelvin | degrees | radians | hertz hz khz mhz | litres liters ml | gallons |
    mph kph kmh knots | watts kw kwh | volts | bpm | frames | samples | ticks | beats | db`,
};

const UNITS = new Map<string, Unit>(
  Object.entries(SPELLINGS).flatMap(([dimension, units]) =>
    units.split("|").flatMap((spellings) => {
      const unit = { name: spellings.trim().split(" ")[0] as string, dimension: dimension as Dimension };
      return [...wordSet(spellings)].map((word): [string, Unit] => [word, unit]);
    }),
  ),
);

/** Signs, and letters that are a unit only in brackets, after `in` or after a number. */
export const SHORT_UNIT = /[%$€£¥°]|(?:\bin |\(|\[|\d ?)[smhdg]\b|\bin [A-Z]{3}\b/;

export function unitOf(word: string): Unit | undefined {
  return UNITS.get(word);
}

export function unitsIn(text: string): Unit[] {
  return wordsOf(text).flatMap((word) => UNITS.get(word) ?? []);
}

/** The unit that a field is in, by the end of its name or by "in ..." or "number of ..." in its description. */
export function statedUnit(name: readonly string[], description: string): Unit | undefined {
  const phrase = /(?:\bin|\bnumber of|\bhow many|^|\() ?((?:whole |US |euro |degrees )?\w+)/gi;
  const units = [...description.matchAll(phrase)].map(([, words = ""]) => unitsIn(words).at(-1));
  return UNITS.get(name.at(-1) ?? "") ?? units.find(Boolean);
}
