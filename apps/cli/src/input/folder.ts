import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unreadable } from './read';

interface Entry {
  /** Within the folder, with forward slashes. */
  path: string;
  isLink: boolean;
}

/** All that is under a folder but folders, in order. No link is followed. */
export function* entriesOf(
  folder: string,
  skips: (name: string) => boolean,
  within: string = '',
): Generator<Entry> {
  let found: Dirent[];
  try {
    found = readdirSync(join(folder, within), { withFileTypes: true });
  } catch (error) {
    throw unreadable(join(folder, within), error);
  }
  for (const entry of found
    .filter(({ name }) => !skips(name))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'))) {
    const path = within + entry.name;
    if (entry.isDirectory()) yield* entriesOf(folder, skips, `${path}/`);
    else if (entry.isFile() || entry.isSymbolicLink()) yield { path, isLink: entry.isSymbolicLink() };
  }
}
