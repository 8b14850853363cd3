import { readFileSync } from 'node:fs';
import { parseVariables, VARIABLE_NAMES } from '../../libs/host/src/settings/variables';
import type { Blocks } from './blocks';
import { documentedKeys } from './comments';
import { asCell, code, table } from './markdown';

/** A default that the schema does not hold is in the comment, after `@default`. */
export function settingBlocks(): Blocks {
  const source = readFileSync(require.resolve('../../libs/host/src/settings/variables.ts'), 'utf8');
  const defaults = new Map(Object.entries(parseVariables({})));
  const blocks: Blocks = new Map();
  for (const [title, settings] of documentedKeys(source, VARIABLE_NAMES)) {
    const rows = settings.map(({ name, comment }) => {
      const [meaning, told] = comment.split(' @default ');
      const given = defaults.get(name);
      const value = typeof given === 'object' ? JSON.stringify(given) : String(given ?? '');
      return [code(name), told ?? (value ? code(value) : 'None'), asCell(meaning)];
    });
    blocks.set(`settings: ${title}`, table(['Name', 'Default', 'Meaning'], rows));
  }
  return blocks;
}
