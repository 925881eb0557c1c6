/** Many times the longest response of any model, and low enough that an endless one cannot fill a small heap. */
const STREAM_LIMITS = { events: 2_000_000, characters: 128_000_000, blocks: 10_000 } as const;

export function checkStreamLimit(unit: keyof typeof STREAM_LIMITS, count: number): void {
  if (count > STREAM_LIMITS[unit]) {
    throw new RangeError(
      `The stream has more than ${STREAM_LIMITS[unit]} ${unit}. None of its calls was run.`,
    );
  }
}

/** The blocks of a streamed turn in order of arrival. An index is only a label, so a huge one costs nothing. */
export class Blocks<Block> {
  readonly all: Block[] = [];
  readonly #byIndex = new Map<unknown, Block>();

  /** A block that reuses an index follows the earlier one, and never overwrites it. */
  open(index: unknown, block: Block): Block {
    checkStreamLimit("blocks", this.all.push(block));
    this.#byIndex.set(index, block);
    return block;
  }

  at(index: unknown): Block | undefined {
    return this.#byIndex.get(index);
  }
}
