export interface Finding {
  examined: number;
  violations: string[];
}

/** `judge` yields what is wrong with one thing. */
export function examine<T>(things: Iterable<T>, judge: (thing: T) => Iterable<string>): Finding {
  const all = [...things];
  return { examined: all.length, violations: all.flatMap((thing) => [...judge(thing)]) };
}

/** The first finding, with the violations of the others too. */
export function together(first: Finding, ...others: Finding[]): Finding {
  return { examined: first.examined, violations: [first, ...others].flatMap(({ violations }) => violations) };
}

class Groups<Key, T> extends Map<Key, T[]> {
  of(key: Key): T[] {
    return this.get(key) ?? [];
  }
}

export function groupBy<T, Key>(things: T[], keyOf: (thing: T) => Key): Groups<Key, T> {
  const groups = new Groups<Key, T>();
  for (const thing of things) {
    const key = keyOf(thing);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(thing);
  }
  return groups;
}
