import { childOf, formatPath, type Json, type Path, type Runnable } from '@forge/domain';
import type { Problem } from './problems';

/** Text in a JSON field that the draft cannot hold yet. */
export interface Unfinished {
  path: Path;
  /** What the draft holds there meanwhile. */
  value: Json | undefined;
  text: string;
  message: string;
}

function valueAt(draft: Runnable, path: Path): Json | undefined {
  return path.reduce<Json | undefined>((value, key) => childOf(value, String(key)), draft);
}

/** Each follows its step or variable through a move or a rename, and goes once its value is replaced or removed. */
export function locate(entries: Unfinished[], draft: Runnable): Unfinished[] {
  return entries.flatMap((entry) => {
    const [root = '', , ...rest] = entry.path;
    const holder = valueAt(draft, [root]) ?? {};
    const keys = Array.isArray(holder) ? [...holder.keys()] : Object.keys(holder);
    // Only an object is known by its identity.
    const moved =
      typeof entry.value === 'object' && entry.value ? keys.map((key) => [root, key, ...rest]) : [];
    const path = [entry.path, ...moved].find((each) => valueAt(draft, each) === entry.value);
    return path ? [{ ...entry, path }] : [];
  });
}

export function isAt(entry: Unfinished, path: Path): boolean {
  return formatPath(entry.path) === formatPath(path);
}

export function problemOf({ path, message }: Unfinished): Problem {
  return { severity: 'error', field: formatPath(path), line: 1, column: 1, message };
}
