interface Turns<T> {
  current: Promise<unknown>;
  next?: Promise<T>;
}

/**
 * Lets callers who want the same thing at once share one read. Each gets a read that began after it asked, so unlike a
 * cache this is never stale.
 */
export function sharedReads<T>(): (key: string, read: () => Promise<T>) => Promise<T> {
  const open = new Map<string, Turns<T>>();
  return function share(key, read) {
    const begin = (): Promise<T> => {
      const result = read();
      const turns: Turns<T> = {
        current: result.catch(() => undefined).then(() => turns.next === undefined && open.delete(key)),
      };
      open.set(key, turns);
      return result;
    };
    const turns = open.get(key);
    return turns ? (turns.next ??= turns.current.then(begin)) : begin();
  };
}
