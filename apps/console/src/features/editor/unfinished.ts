import {
  childOf,
  formatPath,
  type Json,
  type Path,
  placeOfField,
  placeSteps,
  type Runnable,
} from '@forge/domain';
import type { Problem } from './problems';

/** Text in a JSON field that the edit cannot hold yet. */
export interface Unfinished {
  path: Path;
  /** The step that it is in, and its path from there. */
  within?: { id: string; field: Path };
  /** What the edit holds there meanwhile. */
  value: Json | undefined;
  text: string;
  message: string;
}

function valueAt(edited: Runnable, path: Path): Json | undefined {
  return path.reduce<Json | undefined>((value, key) => childOf(value, String(key)), edited);
}

export function withinStep(edited: Runnable, path: Path): Unfinished['within'] {
  const place = placeOfField(placeSteps(edited), path);
  return place && { id: place.step.id, field: path.slice(place.path.length) };
}

export function followRename(entries: Unfinished[], from: string, to: string): Unfinished[] {
  return entries.map((entry) =>
    entry.within?.id === from ? { ...entry, within: { ...entry.within, id: to } } : entry,
  );
}

function possiblePaths({ path, within, value }: Unfinished, edited: Runnable): Path[] {
  if (within) {
    const place = placeSteps(edited).find(({ step }) => step.id === within.id);
    return place ? [[...place.path, ...within.field]] : [];
  }
  const [root = '', , ...rest] = path;
  // Only an object is known by its identity.
  const keys = typeof value === 'object' && value ? Object.keys(valueAt(edited, [root]) ?? {}) : [];
  return [path, ...keys.map((key) => [root, key, ...rest])];
}

/** Each follows its step or variable through a move or a rename, and goes once its value is replaced or removed. */
export function locate(entries: Unfinished[], edited: Runnable): Unfinished[] {
  return entries.flatMap((entry) => {
    const path = possiblePaths(entry, edited).find((each) => valueAt(edited, each) === entry.value);
    return path ? [{ ...entry, path }] : [];
  });
}

export function isAt(entry: Unfinished, path: Path): boolean {
  return formatPath(entry.path) === formatPath(path);
}

export function problemOf({ path, message }: Unfinished): Problem {
  return { severity: 'error', field: formatPath(path), line: 1, column: 1, message };
}
