/** Does `work` for each item in order, `size` at a time, and begins no more once `stop` holds. */
export async function inPool<T>(
  items: T[],
  size: number,
  stop: () => boolean,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items.values();
  const lane = async (): Promise<void> => {
    while (!stop()) {
      const next = queue.next();
      if (next.done) return;
      await work(next.value);
    }
  };
  await Promise.all(Array.from({ length: Math.min(size, items.length) }, lane));
}
