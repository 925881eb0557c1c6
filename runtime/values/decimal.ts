/** A number's magnitude as it is written: `digits` times ten to the `exponent`, with no outer zeros. */
export interface Decimal {
  digits: string;
  exponent: number;
}

export function readDecimal(text: string): Decimal {
  const [mantissa = "", power = "0"] = text.replace(/^-/, "").split(/e/i);
  const [whole = "", fraction = ""] = mantissa.split(".");
  const padded = (whole + fraction).replace(/^0+/, "");
  let end = padded.length;
  while (padded[end - 1] === "0") end--;
  if (end === 0) return { digits: "0", exponent: 0 };
  return { digits: padded.slice(0, end), exponent: Number(power) - fraction.length + padded.length - end };
}

/** Divides in decimal, since in binary 19.99 is not a multiple of 0.01. */
export function isMultiple(divisor: number, value: number): boolean {
  if (Number.isSafeInteger(divisor) && Number.isSafeInteger(value)) return value % divisor === 0;
  const [a, b] = [readDecimal(String(value)), readDecimal(String(divisor))];
  const lowest = Math.min(a.exponent, b.exponent);
  const scaled = ({ digits, exponent }: Decimal): bigint => BigInt(digits) * 10n ** BigInt(exponent - lowest);
  return scaled(a) % scaled(b) === 0n;
}
