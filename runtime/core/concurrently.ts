/** Works on the items in order, at most `limit` at a time. It rejects at the first failure, while the rest goes on. */
export async function forEachConcurrently<Item>(
  queue: IterableIterator<Item>,
  limit: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const worker = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: limit }, worker));
}
