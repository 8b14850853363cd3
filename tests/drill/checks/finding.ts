export interface Finding {
  examined: number;
  violations: string[];
}

/** `judge` yields what is wrong with one thing. */
export function examine<T>(things: Iterable<T>, judge: (thing: T) => Iterable<string>): Finding {
  const all = [...things];
  return { examined: all.length, violations: all.flatMap((thing) => [...judge(thing)]) };
}

export function groupBy<T, Key>(things: T[], keyOf: (thing: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const thing of things) groups.set(keyOf(thing), [...(groups.get(keyOf(thing)) ?? []), thing]);
  return groups;
}
