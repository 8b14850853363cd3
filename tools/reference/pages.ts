import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { definitionJsonSchema } from '@forge/domain';
import { blockNamesOf, fillBlocks } from './blocks';
import { commandBlocks } from './commands';
import { fieldBlocks } from './fields';
import { limitBlocks } from './limits';
import { settingBlocks } from './settings';

export const MANUAL = join(__dirname, '..', '..', 'docs');

const SCHEMA = 'forge.schema.json';

function read(path: string): string {
  return readFileSync(join(MANUAL, path), 'utf8');
}

/** What each file whose generated parts differ from the code should hold, by its path within the manual. */
export function outdatedPages(): Map<string, string> {
  const pages = readdirSync(MANUAL, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.md'))
    .map((path) => ({ path, text: read(path) }));
  const asked = pages.flatMap(({ text }) => blockNamesOf(text));
  const blocks = new Map([...commandBlocks(), ...limitBlocks(), ...settingBlocks(), ...fieldBlocks(asked)]);

  const unplaced = [...blocks.keys()].filter((name) => !asked.includes(name));
  if (unplaced.length > 0) {
    const lines = unplaced.map((name) => `<!-- generated ${name} -->`);
    throw new Error(`Put each of these lines on the page that has its subject:\n${lines.join('\n')}`);
  }
  const current = new Map(pages.map(({ path, text }) => [path, fillBlocks(text, blocks)]));
  current.set(SCHEMA, `${JSON.stringify(definitionJsonSchema(), null, 2)}\n`);
  return new Map([...current].filter(([path, text]) => text !== read(path)));
}
