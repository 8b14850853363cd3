interface Documented {
  name: string;
  comment: string;
}

const ENTRY =
  /^ {2}(?:\/\/ # (?<title>.+)|(?:\/\*\*(?<comment>(?:[^*]|\*(?!\/))*)\*\/\n {2})?(?<name>\w+):)/gm;

/** The keys of an object that is written at the top level of `source`, under their `// # Title` lines. Each must have a doc comment. */
export function documentedKeys(source: string, keys: string[]): Map<string, Documented[]> {
  const sections = new Map<string, Documented[]>();
  const missing = new Set(keys);
  let section: Documented[] | undefined;
  for (const { groups: { title, comment, name = '' } = {} } of source.matchAll(ENTRY)) {
    if (title) sections.set(title, (section = []));
    else if (section && comment && missing.delete(name))
      section.push({ name, comment: comment.replace(/\n *\*? */g, ' ').trim() });
  }
  if (missing.size === 0) return sections;
  throw new Error(`Give ${[...missing].join(', ')} a /** comment */, which is its row in the manual.`);
}
