import { createHash } from 'node:crypto';

const MAX_LENGTH = 64;
const HASH_LENGTH = 8;

/** Gemini also needs a name to start with a letter or an underscore. */
function sanitised(name: string): string {
  return name.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
}

/** Where there is too little room, the server's name gives way to the tool's own. */
function hashed(name: string, salt: number): string {
  const room = MAX_LENGTH - HASH_LENGTH - 1;
  const slash = name.indexOf('/');
  const tool = name.slice(slash + 1);
  const server = name.slice(0, Math.max(0, Math.min(slash, room - tool.length - 2)));
  const hash = createHash('sha256')
    .update(JSON.stringify([name, salt]))
    .digest('hex');
  return `${sanitised(server ? `${server}_${tool}` : tool).slice(0, room)}_${hash.slice(0, HASH_LENGTH)}`;
}

/**
 * Valid, distinct names by which a model can call tools given as `server/tool`, whatever their order. A hash is
 * added only to a name that is too long or that would be confused with another.
 */
export function wireNames(names: string[]): string[] {
  const isIntact = (name: string): boolean => sanitised(name) === name.replace('/', '_');
  const distinct = [...new Set(names)].sort();
  const rivals = new Map<string, string[]>();
  for (const name of distinct) rivals.set(sanitised(name), [...(rivals.get(sanitised(name)) ?? []), name]);

  const chosen = new Map<string, string>();
  for (const [plain, group] of rivals) {
    const [owner, ...others] = group.length === 1 ? group : group.filter(isIntact);
    if (owner !== undefined && others.length === 0 && plain.length <= MAX_LENGTH) chosen.set(owner, plain);
  }
  const taken = new Set(chosen.values());
  for (const name of distinct.filter((each) => !chosen.has(each))) {
    let salt = 0;
    while (taken.has(hashed(name, salt))) salt++;
    chosen.set(name, hashed(name, salt));
    taken.add(hashed(name, salt));
  }
  return names.map((name) => chosen.get(name) ?? name);
}
